#pragma once

#include "parsers/text.h"

/// What masks use to look around a place in a script, and to rewrite it.
namespace durable::syntax {

constexpr size_t nowhere = std::string_view::npos;
constexpr std::string_view whitespace = " \t\r\n";

/// Zero past the end.
inline char characterAt(std::string_view text, size_t at) {
  return at < text.size() ? text[at] : '\0';
}

inline bool isAnyOf(char c, std::string_view options) {
  return options.find(c) != nowhere;
}

inline size_t skipSpace(std::string_view text, size_t from, std::string_view space = whitespace) {
  return std::min(text.find_first_not_of(space, from), text.size());
}

/// Where the space that ends at `at` begins.
inline size_t skipSpaceBack(std::string_view text, size_t at, std::string_view space = whitespace) {
  while (at > 0 && isAnyOf(text[at - 1], space))
    --at;
  return at;
}

/// The last character before `at` that is no space, or zero.
inline char characterBefore(std::string_view text, size_t at) {
  const size_t end = skipSpaceBack(text, at);
  return end > 0 ? text[end - 1] : '\0';
}

inline bool startsLine(std::string_view text, size_t at) {
  const size_t indent = skipSpaceBack(text, at, " \t");
  return indent == 0 || text[indent - 1] == '\n';
}

inline std::string_view wordAt(std::string_view text, size_t begin) {
  size_t end = begin;
  while (isNameCharacter(characterAt(text, end)))
    ++end;
  return text.substr(begin, end - begin);
}

inline std::string_view wordEndingAt(std::string_view text, size_t end) {
  size_t begin = end;
  while (begin > 0 && isNameCharacter(text[begin - 1]))
    --begin;
  return text.substr(begin, end - begin);
}

/// The word before the space before `at`.
inline std::string_view wordBefore(std::string_view text, size_t at) {
  return wordEndingAt(text, skipSpaceBack(text, at));
}

/// Line ends go too, so that the parser inserts no semicolon there.
inline void blank(std::string& text, size_t begin, size_t end, char with = ' ') {
  text.replace(begin, end - begin, end - begin, with);
}

/// Calls `visit(word, at, next)` for each use of the words, where `next` is the start of what follows.
template <typename Visit>
void forEachWord(std::string_view text, std::initializer_list<std::string_view> words, Visit visit) {
  for (const std::string_view word : words)
    for (size_t at = findName(text, word); at != nowhere; at = findName(text, word, at + word.size()))
      visit(word, at, skipSpace(text, at + word.size()));
}

/// Calls `visit(at)` for each occurrence of `part`.
template <typename Visit>
void forEachText(std::string_view text, std::string_view part, Visit visit) {
  for (size_t at = findText(text, part); at != nowhere; at = findText(text, part, at + part.size()))
    visit(at);
}

} // namespace durable::syntax
