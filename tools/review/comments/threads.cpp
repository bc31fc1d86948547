#include "tools/review/comments/threads.h"

#include "parsers/text.h"
#include "tools/lib/output/markdown.h"
#include "tools/review/comments/marker.h"
#include "tools/review/comments/suggestion.h"

namespace durable::review {
namespace {

/// Open at one time, so that a rerun does not post the next batch. It is well below GitHub's limit of 80
/// writes a minute.
constexpr size_t mostThreads = 30;

/// A line comment of an earlier run that still claims a finding.
struct Thread {
  const Comment* comment;
  Marker marker;
  bool isTaken = false;
};

struct Item {
  const Finding* finding;
  std::string path;
  /// Null unless the diff shows the finding's first line.
  const FileDiff* file = nullptr;
  const DiffLine* line = nullptr;
  std::optional<Suggestion> suggestion;
  const Comment* comment = nullptr;
};

Item itemFor(const Finding& finding, const Subject& subject, const Diff& shown) {
  Item item{&finding, subject.change.head->pathOf(finding.at)};
  const FileDiff* file = shown.find(item.path);
  const uint32_t number = finding.at.begin().line;
  if (const auto lines =
          file ? file->linesFor(*finding.at.file, number, number) : std::span<const DiffLine>();
      !lines.empty()) {
    item.file = file;
    item.line = &lines.front();
    item.suggestion = suggestionFor(finding, *file);
  }
  return item;
}

/// Fingerprints alone would mix up identical faults when one of them is fixed, since they are numbered.
void pairUp(std::vector<Item>& items, std::vector<Thread>& threads) {
  const auto pass = [&](bool needsLine, bool needsFingerprint) {
    for (Item& item : items)
      for (Thread& thread : threads) {
        const Comment& comment = *thread.comment;
        const bool isOnLine = item.line && comment.path == item.path &&
                              comment.firstLine <= item.line->number && item.line->number <= comment.lastLine;
        if (item.comment || thread.isTaken || thread.marker.rule != item.finding->rule ||
            (needsLine && !isOnLine) ||
            (needsFingerprint && thread.marker.fingerprint != item.finding->fingerprint))
          continue;
        item.comment = &comment;
        thread.isTaken = true;
      }
  };
  pass(true, true);
  pass(true, false);
  pass(false, true);
}

/// A comment cannot be moved. GitHub replaces the lines that it is on, and GitLab counts from its line.
bool canSuggest(const Item& item, const Target& target) {
  if (!item.suggestion || !item.comment)
    return item.suggestion.has_value();
  return target.isGitLab() ? item.comment->lastLine == item.line->number
                           : item.comment->firstLine == item.suggestion->firstLine &&
                                 item.comment->lastLine == item.suggestion->lastLine;
}

std::string bodyOf(const Item& item, const Subject& subject) {
  const Finding& finding = *item.finding;
  const std::string text = concat(
      Marker{subject.job, Marker::Kind::Finding, std::string(finding.rule), finding.fingerprint}.line(),
      Wording::headline(finding), "\n", subject.wordingOf(*subject.change.head).details(finding));
  if (!canSuggest(item, subject.target))
    return text + Wording::fixCommand(finding);
  const auto& [fix, first, last, replacement] = *item.suggestion;
  const std::string range =
      concat(":-", std::to_string(item.line->number - first), "+", std::to_string(last - item.line->number));
  return concat(
      text, fix->isSafe ? "\n**Fix:** " : "\n**Fix (changes behaviour, so check it):** ",
      output::markdown::prose(fix->title), "\n\n",
      output::markdown::fenced(concat("suggestion", subject.target.isGitLab() ? range : ""), replacement));
}

/// It keeps the headline, which follows the marker, and drops a suggestion that no longer applies.
std::string resolvedBody(Thread thread, const Subject& subject) {
  const std::vector<std::string_view> lines = split(thread.comment->body, '\n');
  thread.marker.kind = Marker::Kind::Fixed;
  const Change& change = subject.change;
  const std::string& fingerprint = thread.marker.fingerprint;
  const auto isAmong = [&](const auto& findings) {
    return std::ranges::count(findings, fingerprint, &Finding::fingerprint) > 0;
  };
  std::pair words{"**Resolved.**", "no longer introduces this finding"};
  if (isAmong(change.comparison.baselined))
    words = {"**Baselined.**", "adds this finding to the baseline"};
  else if (isAmong(change.comparison.suppressed))
    words = {"**Suppressed.**", "hides this finding with a comment"};
  else if (change.settings && isAmong(change.settings->silenced()))
    words = {"**Silenced.**", "hides this finding by changing the settings"};
  return concat(thread.marker.line(), words.first, " This ", subject.target.noun(), " ", words.second, ".\n",
                lines.size() > 1 ? concat("\n> ", lines[1], "\n") : "");
}

/// Without a base, a finding may stand although it does not count as new.
bool mayStand(const Thread& thread, const Change& change) {
  return !change.isExact && std::ranges::count(change.head->report().findings, thread.marker.fingerprint,
                                               &Finding::fingerprint) > 0;
}

} // namespace

ThreadPlan planThreads(const Subject& subject, const Diff& shown, const std::vector<Comment>& ownComments) {
  std::vector<Thread> threads;
  for (const Comment& comment : ownComments)
    if (const auto marker = markerOf(comment.body); marker && marker->job == subject.job &&
                                                    marker->kind == Marker::Kind::Finding &&
                                                    !comment.path.empty())
      threads.push_back({&comment, *marker});
  std::vector<Item> items;
  for (const Finding* finding : subject.change.comparison.introduced)
    items.push_back(itemFor(*finding, subject, shown));
  std::ranges::stable_sort(items, std::greater(), [](const Item& it) { return it.finding->severity; });
  pairUp(items, threads);

  ThreadPlan plan;
  for (const Thread& thread : threads)
    if (!thread.isTaken && !mayStand(thread, subject.change))
      plan.resolutions.push_back({*thread.comment, resolvedBody(thread, subject)});
  const size_t open = threads.size() - plan.resolutions.size();
  for (const Item& item : items) {
    if (item.comment) {
      plan.commented.insert(item.finding);
      if (std::string body = bodyOf(item, subject); trim(body) != trim(item.comment->body))
        plan.edits.push_back({*item.comment, std::move(body)});
    } else if (item.line && open + plan.drafts.size() < mostThreads) {
      plan.drafts.push_back({item.path, item.file->oldPath, *item.line,
                             item.suggestion ? item.suggestion->firstLine : item.line->number,
                             item.suggestion ? item.suggestion->lastLine : item.line->number,
                             bodyOf(item, subject)});
      plan.drafted.push_back(item.finding);
    }
  }
  return plan;
}

} // namespace durable::review
