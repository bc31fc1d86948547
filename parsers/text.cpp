#include "parsers/text.h"

#include <cstdint>
#include <cstring>
#include <llvm/ADT/StringExtras.h>
#include <utility>

namespace durable {

/// Rules out sixteen places at a time by the first, middle and last byte, which is several times faster than
/// `memmem` on the short words that whole repositories are searched for.
size_t findText(std::string_view text, std::string_view part, size_t from) {
  using Block [[gnu::vector_size(16)]] = char;
  using Halves [[gnu::vector_size(16)]] = uint64_t;
  if (from >= text.size())
    return std::string_view::npos;
  const auto blockAt = [&](size_t at) {
    Block block;
    std::memcpy(&block, text.data() + at, sizeof block);
    return block;
  };
  const size_t middle = part.size() / 2;
  for (; !part.empty() && from + part.size() + sizeof(Block) <= text.size(); from += sizeof(Block)) {
    const auto likely = (blockAt(from) == part.front()) & (blockAt(from + middle) == part[middle]) &
                        (blockAt(from + part.size() - 1) == part.back());
    if (const auto halves = reinterpret_cast<Halves>(likely); (halves[0] | halves[1]) == 0)
      continue;
    for (size_t i = 0; i < sizeof(Block); ++i)
      if (likely[i] != 0 && text.substr(from + i).starts_with(part))
        return from + i;
  }
  return text.find(part, from);
}

size_t findName(std::string_view text, std::string_view name, size_t from) {
  for (size_t at = findText(text, name, from); at != std::string_view::npos;
       at = findText(text, name, at + 1)) {
    const size_t end = at + name.size();
    if ((at == 0 || !isNameCharacter(text[at - 1])) && (end == text.size() || !isNameCharacter(text[end])))
      return at;
  }
  return std::string_view::npos;
}

std::string_view trim(std::string_view text) {
  return llvm::StringRef(text).trim();
}

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> pieces;
  for (const llvm::StringRef piece : llvm::split(text, separator))
    if (!piece.trim().empty())
      pieces.push_back(piece.trim());
  return pieces;
}

std::string_view takeWord(std::string_view& rest) {
  const auto startsHump = [&](size_t at) { return rest[at] <= 'Z' && rest[at - 1] >= 'a'; };
  while (!rest.empty() && !llvm::isAlpha(rest[0]))
    rest.remove_prefix(1);
  size_t length = rest.empty() ? 0 : 1;
  while (length < rest.size() && llvm::isAlpha(rest[length]) && !startsHump(length))
    ++length;
  return std::exchange(rest, rest.substr(length)).substr(0, length);
}

std::vector<std::string> wordsOf(std::string_view name) {
  std::vector<std::string> words;
  for (llvm::StringRef word = takeWord(name); !word.empty(); word = takeWord(name))
    words.push_back(word.lower());
  return words;
}

std::string listed(const std::vector<std::string>& items) {
  std::string text;
  for (size_t i = 0; i < items.size(); ++i) {
    if (i > 0)
      text += i + 1 == items.size() ? " and " : ", ";
    text += items[i];
  }
  return text;
}

std::string counted(size_t count, std::string_view singular, std::string_view plural) {
  return concat(std::to_string(count), " ", count == 1 ? singular : plural);
}

std::string_view closestSpelling(std::string_view typed, const std::vector<std::string_view>& candidates) {
  std::string_view best;
  size_t bestDistance = std::max<size_t>(2, typed.size() / 3) + 1;
  const std::string lowered = llvm::StringRef(typed).lower();
  for (const std::string_view candidate : candidates) {
    const std::string known = llvm::StringRef(candidate).lower();
    const bool abbreviates = lowered.size() >= 4 && contains(known, lowered);
    const size_t distance = std::min(abbreviates ? 2 : ~0U, llvm::StringRef(lowered).edit_distance(known));
    if (distance < bestDistance) {
      best = candidate;
      bestDistance = distance;
    }
  }
  return best;
}

std::string suggestion(std::string_view typed, const std::vector<std::string_view>& candidates) {
  const std::string_view best = closestSpelling(typed, candidates);
  return best.empty() ? "" : concat("; did you mean ", ticked(best), "?");
}

} // namespace durable
