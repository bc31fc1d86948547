#include "checks/platform/flags.h"

#include <algorithm>
#include <iterator>
#include <llvm/ADT/StringExtras.h>
#include <map>
#include <string>

namespace durable {
namespace {

#include "checks/platform/flags.inc"

// Dates compare as text, and these two lie before and after every real one.
constexpr std::string_view always;
constexpr std::string_view never = "never";

/// For each flag, the first date at which it is on.
std::map<std::string_view, std::string_view> firstDates(std::span<const std::string_view> listed) {
  const auto isListed = [&](std::string_view name) {
    return !name.empty() && std::ranges::find(listed, name) != listed.end();
  };
  std::map<std::string_view, std::string_view> since;
  for (const CompatibilityFlag& flag : table) {
    const bool followsDate = !flag.date.empty() && !isListed(flag.disableName);
    since[flag.name] = isListed(flag.name) ? always : followsDate ? flag.date : never;
  }
  // One pass in the table's order, as the runtime makes: an implication does not reach back up the table.
  for (const CompatibilityFlag& flag : table)
    for (const std::string_view other : flag.impliedBy)
      if (!other.empty() && !isListed(flag.disableName))
        since[flag.name] = std::min(since[flag.name], std::max(flag.impliedFrom, since.at(other)));
  return since;
}

} // namespace

std::span<const CompatibilityFlag> compatibilityFlags() {
  return table;
}

const CompatibilityFlag* findFlag(std::string_view name) {
  const auto* found = std::ranges::find_if(
      table, [&](const CompatibilityFlag& flag) { return flag.name == name || flag.disableName == name; });
  return found == std::end(table) || name.empty() ? nullptr : found;
}

std::string_view flagMisspeltAs(std::string_view typed) {
  constexpr unsigned mostSlips = 2;
  std::string plain = llvm::StringRef(typed).lower();
  std::ranges::replace(plain, '-', '_');
  const auto digitsOf = [](std::string_view name) {
    std::string digits;
    std::ranges::copy_if(name, std::back_inserter(digits), llvm::isDigit);
    return digits;
  };
  std::string_view best;
  unsigned fewest = mostSlips + 1;
  for (const CompatibilityFlag& flag : table)
    for (const std::string_view name : {flag.name, flag.disableName}) {
      const unsigned slips = llvm::StringRef(plain).edit_distance(name, true, mostSlips);
      // A newer flag often differs from an older one only by its version or date.
      if (slips < fewest && !name.empty() && digitsOf(name) == digitsOf(typed)) {
        best = name;
        fewest = slips;
      }
    }
  return best;
}

std::vector<CompatibilityFlag> flagsTurningOn(std::string_view fromDate, std::string_view toDate,
                                              std::span<const std::string_view> listed) {
  const auto since = firstDates(listed);
  std::vector<CompatibilityFlag> turningOn;
  for (CompatibilityFlag flag : table) {
    flag.date = since.at(flag.name);
    if (fromDate < flag.date && flag.date <= toDate)
      turningOn.push_back(flag);
  }
  std::ranges::stable_sort(turningOn, {}, &CompatibilityFlag::date);
  return turningOn;
}

std::string_view workerdVersion() {
  return tableVersion;
}

std::string_view newestSupportedDate() {
  return tableNewestDate;
}

} // namespace durable
