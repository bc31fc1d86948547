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

bool isBusyStatus(std::string_view text) {
  return spells(text, {"running",   "processing",   "inprogress", "pending",     "queued",    "working",
                       "busy",      "started",      "starting",   "executing",   "building",  "generating",
                       "sending",   "syncing",      "streaming",  "importing",   "exporting", "indexing",
                       "deploying", "provisioning", "uploading",  "downloading", "crawling",  "rendering",
                       "analyzing", "researching",  "thinking"});
}

bool isAcknowledgement(std::string_view text) {
  return spells(text, {"accepted", "queued", "enqueued", "submitted"});
}

bool isWakeEvent(std::string_view text) {
  return isLabel(text) && hasWord(text, {"woken", "woke", "wake", "wakeup", "awake", "awoke", "awakened",
                                         "booted", "revived", "rehydrated"});
}

bool namesHandOff(std::string_view name) {
  return hasVerb(name, {"submit", "enqueue"});
}

bool namesStart(std::string_view name) {
  return hasVerb(name, {"start", "begin", "launch", "trigger", "kick", "kickoff", "queue"});
}

bool namesRunner(std::string_view name) {
  return hasVerb(name, {"run", "process", "execute"});
}

bool namesWork(std::string_view name) {
  return hasWord(name, {"job", "jobs", "task", "tasks", "run", "runs", "queue", "todo", "work", "progress"});
}

bool namesBusyFlag(std::string_view name) {
  return hasWord(
      name, {"running", "processing", "busy", "progress", "working", "building", "generating", "started"});
}

bool namesAttempts(std::string_view name) {
  return hasWord(name, {"attempt", "attempts", "retry", "retries", "tries", "failures", "backoff"});
}

bool namesNotification(std::string_view name) {
  return hasWord(name, {"notify", "notification", "notifications", "broadcast", "announce", "track", "log",
                        "analytics", "metrics", "telemetry", "warm", "prefetch"});
}

bool namesLifeStage(std::string_view name) {
  const std::vector<std::string> words = wordsOf(name);
  return !words.empty() && !namesWork(name) && !hasWord(name, {"active", "current", "pending", "next"}) &&
         isOneOf(words.back(), {"id", "name", "config", "state", "meta", "metadata", "initialized",
                                "initialised", "destroyed", "deleted", "disposed"});
}

bool meansFailure(std::string_view condition, bool holds) {
  return holds ? hasWord(condition, {"error", "err", "errors", "failed", "failure", "failures", "rejected",
                                     "retry", "retryable"})
               : condition.find_first_of("\"'") == std::string_view::npos &&
                     hasWord(condition, {"ok", "success", "succeeded", "delivered", "sent"});
}

bool namesTransient(std::string_view name) {
  return namesBusyFlag(name) || hasWord(name, {"cache", "cached", "memo", "rate", "throttle", "debounce",
                                               "typing", "cursors", "recent", "seen", "ephemeral", "inflight",
                                               "flight", "lock", "mutex", "stats", "metrics", "last"});
}

bool namesLogging(std::string_view name) {
  return isOneOf(name, {"log", "debug", "info", "warn", "error", "trace", "withFields"});
}

bool namesAppend(std::string_view name) {
  return hasVerb(name, {"append", "emit"});
}

bool namesDeployVersion(std::string_view name) {
  return hasWord(name, {"version", "release", "build", "commit", "sha", "deployment", "deploy"});
}

bool namesIdentity(std::string_view name) {
  return hasWord(name, {"id", "key", "idempotency", "dedupe", "uuid", "nonce"});
}

} // namespace durable::vocabulary
