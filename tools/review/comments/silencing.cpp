#include "tools/review/comments/silencing.h"

#include "parsers/text.h"
#include "tools/lib/output/formats.h"
#include "tools/lib/output/markdown.h"

namespace durable::review {
namespace {

namespace md = output::markdown;

/// An item that outgrew its section would be dropped whole.
std::string itemWith(const Subject& subject, const std::string& cause, std::vector<const Finding*> hides) {
  constexpr size_t room = 2000;
  if (hides.empty())
    return concat("- ", cause, ". It hides nothing yet.\n");
  output::sortGravestFirst(hides);
  const Wording wording = subject.wordingOf(*subject.change.head);
  std::string lines;
  size_t count = 0;
  for (; count < hides.size() && lines.size() < room; ++count)
    lines += concat("  - ", wording.placedHeadline(*hides[count]), "\n");
  return concat(
      "- ", cause, ". It hides:\n", lines,
      count == hides.size() ? "" : concat("  - … and ", std::to_string(hides.size() - count), " more\n"));
}

} // namespace

std::vector<std::string> loosenedSettings(const Subject& subject) {
  std::vector<std::string> items;
  if (!subject.change.settings)
    return items;
  // `select` can turn off every rule at once.
  std::map<std::string, std::vector<std::string>> idleRules;
  for (const LoosenedSetting& it : subject.change.settings->loosened()) {
    const std::string file = md::code(subject.change.head->pathOf(it.path));
    if (it.kind == Loosening::Kind::RuleOff && it.hides.empty())
      idleRules[file].push_back(md::code(it.rule));
    else
      items.push_back(
          itemWith(subject, concat("The change to ", file, " ", md::prose(it.description)), it.hides));
  }
  for (const auto& [file, rules] : idleRules)
    items.push_back(itemWith(subject, concat("The change to ", file, " turns off ", listed(rules)), {}));
  return items;
}

std::vector<std::string> changedSuppressions(const Subject& subject) {
  std::vector<SuppressionChange> changes = subject.change.suppressions;
  std::ranges::stable_sort(changes, {}, [](const SuppressionChange& it) { return it.hides.empty(); });
  std::vector<std::string> items;
  for (const auto& [suppression, isNew, hides] : changes) {
    const std::string cause = concat(
        isNew ? "A new" : "An older", " suppression of ", md::code(suppression->rule),
        suppression->line == 0 ? " for the whole file" : "", " at ",
        subject.wordingOf(*subject.change.head).place(suppression->at),
        suppression->reason.empty() ? " gives no reason" : concat(" says ", md::code(suppression->reason)));
    items.push_back(itemWith(subject, cause, hides));
  }
  return items;
}

std::vector<std::string> baselineAdditions(const Subject& subject) {
  const Change& change = subject.change;
  std::vector<std::string> items;
  for (const Finding* finding : change.comparison.baselined)
    items.push_back(concat("- ", subject.wordingOf(*change.head).placedHeadline(*finding), "\n"));
  if (!change.base)
    return items;
  std::multiset<Identity> earlier;
  for (const Baseline::Entry& entry : change.base->analysis().baseline().entries)
    earlier.insert(entry.identity);
  for (const Baseline::Entry& entry : change.head->report().baseline.stale)
    if (const Identity& it = entry.identity; !earlier.extract(it))
      items.push_back(
          itemWith(subject, concat("An entry for ", md::code(it.rule), " in ", md::code(it.path)), {}));
  return items;
}

std::vector<std::string> silencingInLog(const Change& change) {
  std::vector<std::string> lines;
  const auto add = [&](const std::vector<const Finding*>& findings, const std::string& how) {
    for (const Finding* it : findings)
      lines.push_back(concat(nameOf(it->severity), " ", ticked(it->rule), " at ",
                             output::placeOf(change.head->analysis(), it->at), " is ", how));
  };
  add(change.comparison.suppressed, "suppressed");
  add(change.comparison.baselined, "added to the baseline");
  if (change.settings)
    for (const LoosenedSetting& it : change.settings->loosened())
      add(it.hides,
          concat("silenced, since the change to ", change.head->pathOf(it.path), " ", it.description));
  return lines;
}

} // namespace durable::review
