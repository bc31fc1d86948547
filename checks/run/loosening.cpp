#include "checks/run/loosening.h"

#include "checks/files/paths.h"
#include "parsers/text.h"

#include <algorithm>

namespace durable {
namespace {

using Kind = Loosening::Kind;

std::vector<std::string> missingFrom(const std::vector<std::string>& list, std::vector<std::string> entries) {
  std::erase_if(entries, [&](const std::string& it) { return std::ranges::count(list, it) > 0; });
  return entries;
}

void compareRule(const Rule& rule, const RuleSettings& was, const RuleSettings& is,
                 std::vector<Loosening>& all) {
  // With no setting, some of a rule's findings may be milder than the gravest that it gives.
  if (is.severity != was.severity && is.severity != Severity::Error &&
      (!is.severity || *is.severity < was.severity.value_or(rule.severity)) && was.severity != Severity::Note)
    all.push_back({Kind::Severity, rule.name,
                   is.severity ? concat("lowers ", ticked(rule.name), " to ", nameOf(*is.severity))
                               : concat("no longer sets the severity of ", ticked(rule.name))});
  for (size_t i = 0; i < was.thresholds.size(); ++i)
    if (const auto& [name, value] = was.thresholds[i]; value != is.thresholds[i].value)
      all.push_back({Kind::Threshold, rule.name,
                     concat("moves ", ticked(name), " of ", ticked(rule.name), " from ", formatAmount(value),
                            " to ", formatAmount(is.thresholds[i].value))});
}

void compareExclusions(const Settings& before, const Settings& after, std::vector<Loosening>& all) {
  // The same pattern means other files in another folder.
  const std::vector<std::string> earlier =
      before.path == after.path ? before.excludePatterns : std::vector<std::string>();
  for (const std::string& pattern : missingFrom(earlier, after.excludePatterns))
    if (!pattern.starts_with('!'))
      all.push_back({Kind::Exclude, "", concat("excludes ", ticked(pattern)), pattern});
  for (const std::string& pattern : missingFrom(after.excludePatterns, earlier))
    if (pattern.starts_with('!'))
      all.push_back({Kind::Exclude, "", concat("drops ", ticked(pattern), " from `exclude`")});
}

} // namespace

std::vector<Loosening> looseningsBetween(const FolderSettings& before, const FolderSettings& after) {
  std::vector<Loosening> all;
  for (const Rule* rule : before.selected)
    if (after.selects(rule->name))
      compareRule(*rule, before.of(*rule), after.of(*rule), all);
    else
      all.push_back({Kind::RuleOff, rule->name, concat("turns off ", ticked(rule->name))});
  if (before.failOn && (!after.failOn || *after.failOn > *before.failOn))
    all.push_back({Kind::FailOn, "",
                   concat("raises `fail-on` from ", nameOf(*before.failOn), " to ",
                          after.failOn ? nameOf(*after.failOn) : "never")});
  compareExclusions(before, after, all);
  for (const auto& [key, list] : {std::pair("`read-packages`", &Settings::packagesToRead),
                                  std::pair("`remote-packages`", &Settings::remotePackages)}) {
    // The lists of a file that stays above this one still hold.
    if (paths::isWithin(paths::parent(after.path), paths::parent(before.path)) && before.path != after.path)
      continue;
    for (const std::string& name : missingFrom(after.*list, before.*list))
      all.push_back({Kind::Packages, "", concat("drops ", ticked(name), " from ", key)});
  }
  return all;
}

} // namespace durable
