#include "checks/platform/version.h"

#include <algorithm>
#include <llvm/ADT/SmallVector.h>
#include <llvm/ADT/StringRef.h>
#include <optional>
#include <tuple>

// Source: the grammar of ranges in the README of npm's `semver`.
namespace durable {
namespace {

/// The newest version before `bound`.
Version justBelow(Version bound) {
  for (size_t i = bound.numbers.size(); i-- > 0;)
    if (bound.numbers[i]-- > 0)
      return bound;
  return {};
}

/// For comparators that must all hold, such as `>=0.7 <1`.
Version lowestInAll(llvm::StringRef rest) {
  std::optional<Version> lowest;
  Version newest = Version::latest();
  while (!(rest = rest.ltrim()).empty()) {
    const llvm::StringRef sign = rest.take_front(rest.find_first_not_of("<>=^~-"));
    llvm::StringRef word;
    std::tie(word, rest) = rest.drop_front(sign.size()).ltrim().split(' ');
    word.consume_front("v");
    Version version;
    size_t given = 0;
    while (given < version.numbers.size() && !word.consumeInteger(10, version.numbers[given])) {
      ++given;
      if (!word.consume_front("."))
        break;
    }
    // A wildcard, or a tag such as `next` or `2024-lts`.
    if (given == 0 || (given < version.numbers.size() && !word.ltrim("xX*.").empty()))
      continue;
    Version next = version;
    ++next.numbers[given - 1];
    if (sign == "<" || sign == "<=" || sign == "-")
      newest = std::min(newest, justBelow(sign == "<" ? version : next));
    else
      lowest = std::max(lowest.value_or(Version()), sign == ">" ? next : version);
  }
  return lowest.value_or(newest);
}

} // namespace

Version Version::lowestIn(std::string_view range) {
  llvm::SmallVector<llvm::StringRef> alternatives;
  llvm::StringRef(range).split(alternatives, "||");
  Version lowest = latest();
  for (const llvm::StringRef alternative : alternatives)
    lowest = std::min(lowest, lowestInAll(alternative));
  return lowest;
}

} // namespace durable
