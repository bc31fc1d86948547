#pragma once

#include <algorithm>
#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

namespace durable {

/// For searching lists of names, where the first byte rules out nearly all without a call to `memcmp`.
inline bool isSameText(std::string_view a, std::string_view b) {
  return a.size() == b.size() && (a.empty() || (a[0] == b[0] && a == b));
}

inline bool isOneOf(std::string_view text, std::initializer_list<std::string_view> options) {
  return std::ranges::any_of(options, [&](std::string_view option) { return isSameText(option, text); });
}

constexpr bool isNameCharacter(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '_' || c == '$';
}

/// The offset of `part`, or npos. Much faster than `string_view::find` over whole files.
size_t findText(std::string_view text, std::string_view part, size_t from = 0);
/// Like `findText`, but not inside a longer name.
size_t findName(std::string_view text, std::string_view name, size_t from = 0);

inline bool contains(std::string_view text, std::string_view part) {
  return findText(text, part) != std::string_view::npos;
}
inline bool containsName(std::string_view text, std::string_view name) {
  return findName(text, name) != std::string_view::npos;
}

std::string_view trim(std::string_view text);
/// The trimmed, non-empty pieces between separators.
std::vector<std::string_view> split(std::string_view text, char separator);
/// Takes the next of `wordsOf` from the front of `rest`, in its own case. Empty at the end.
std::string_view takeWord(std::string_view& rest);
/// The lower-case words of a name: `#retryCount` and `RETRY_COUNT` both give "retry", "count".
std::vector<std::string> wordsOf(std::string_view name);

template <typename... Parts>
std::string concat(const Parts&... parts) {
  std::string text;
  (text.append(parts), ...);
  return text;
}

inline std::string ticked(std::string_view name) {
  return concat("`", name, "`");
}

/// "a", "a and b", "a, b and c".
std::string listed(const std::vector<std::string>& items);
/// "1 class", "2 classes".
std::string counted(size_t count, std::string_view singular, std::string_view plural);
/// The candidate that `typed` is most likely a misspelling of, or nothing.
std::string_view closestSpelling(std::string_view typed, const std::vector<std::string_view>& candidates);
/// "; did you mean `x`?", or nothing.
std::string suggestion(std::string_view typed, const std::vector<std::string_view>& candidates);

} // namespace durable
