#include "checks/platform/vocabulary.h"

#include "parsers/text.h"

#include <llvm/ADT/SmallString.h>
#include <llvm/ADT/StringExtras.h>

namespace durable::vocabulary {
namespace {

using Words = std::initializer_list<std::string_view>;

constexpr size_t longestLabel = 40;

bool hasWord(std::string_view name, Words words) {
  for (llvm::StringRef word = takeWord(name); !word.empty(); word = takeWord(name))
    if (std::ranges::any_of(words, [&](std::string_view it) { return word.equals_insensitive(it); }))
      return true;
  return false;
}

/// The verb that a function's name starts with, after any `handle` or `do`.
bool hasVerb(std::string_view name, Words verbs) {
  for (const std::string& word : wordsOf(name))
    if (!isOneOf(word, {"handle", "do", "on"}))
      return isOneOf(word, verbs);
  return false;
}

bool isLabel(std::string_view text) {
  return text.size() <= longestLabel && text.find(' ') == std::string_view::npos;
}

/// The whole text, ignoring case and separators.
bool spells(std::string_view text, Words words) {
  if (!isLabel(text))
    return false;
  llvm::SmallString<longestLabel> letters;
  for (const char c : text)
    if (llvm::isAlpha(c))
      letters.push_back(llvm::toLower(c));
  return isOneOf(letters.str(), words);
}

} // namespace

bool isAcknowledgement(std::string_view text) {
  return spells(text, {"accepted", "queued", "enqueued", "submitted"});
}

bool announcesStart(std::string_view text) {
  return spells(text, {"started"});
}

bool isWakeEvent(std::string_view text) {
  return isLabel(text) && hasWord(text, {"woken", "woke", "wake", "wakeup", "awake", "awoke", "awakened",
                                         "booted", "revived", "rehydrated"});
}

bool namesHandOff(std::string_view name) {
  return hasVerb(name, {"submit", "enqueue"});
}

bool namesRunner(std::string_view name) {
  return hasVerb(name, {"run", "process", "execute"});
}

bool namesAppend(std::string_view name) {
  return hasVerb(name, {"append", "emit"});
}

} // namespace durable::vocabulary
