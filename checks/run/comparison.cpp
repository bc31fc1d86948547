#include "checks/run/comparison.h"

#include "checks/report/matching.h"
#include "checks/run/base.h"
#include "checks/run/coverage.h"
#include "parsers/text.h"

#include <algorithm>
#include <cstdint>
#include <functional>
#include <iterator>
#include <map>
#include <set>

namespace durable {
namespace {

std::vector<Sighting> sightingsOf(const Project& project, const std::vector<Finding>& findings) {
  std::vector<Sighting> sightings;
  sightings.reserve(findings.size());
  for (const Finding& finding : findings)
    sightings.push_back({recordOf(project, finding), finding.at.begin().line});
  return sightings;
}

/// The base's findings, at the paths and lines that they would have in the head.
std::vector<Sighting> carriedForward(const Project& base, const std::vector<Finding>& findings,
                                     const Project& head, const ChangedFiles& changed) {
  std::map<std::string_view, const ChangedFiles::value_type*> byOldPath;
  for (const auto& entry : changed)
    byOldPath[entry.second.oldPath] = &entry;
  // The texts decide, since a list of changes does not look into submodules or through links.
  std::map<const SourceFile*, bool> isSame;
  std::vector<Sighting> sightings = sightingsOf(base, findings);
  for (size_t i = 0; i < findings.size(); ++i) {
    const Location at = findings[i].at;
    Sighting& sighting = sightings[i];
    std::string& path = sighting.record.identity.path;
    const auto found = byOldPath.find(path);
    const ChangedFile* change = found == byOldPath.end() ? nullptr : &found->second->second;
    if (change)
      path = found->second->first;
    if (!isSame.contains(at.file))
      isSame[at.file] = head.files().isFile(path) && head.files().peek(path).file->text() == at.file->text();
    sighting.isPinned = isSame[at.file];
    if (!sighting.isPinned)
      sighting.line = change && change->follow ? change->follow(at.begin().line) : std::nullopt;
  }
  return sightings;
}

/// The positions of those that have no partner, and are not still there in other words or out of view.
std::vector<size_t> positionsOfFixed(const std::vector<Sighting>& earlier, const std::vector<Sighting>& later,
                                     const Project& head) {
  const auto placeOf = [](const Sighting& it) {
    return concat(it.record.identity.rule, "\n", it.record.identity.path, "\n", it.record.identity.scope);
  };
  std::multiset<std::string> rewritten;
  for (const Sighting& now : later)
    if (!now.partner)
      rewritten.insert(placeOf(now));
  Coverage coverage(head);
  std::vector<size_t> positions;
  for (size_t i = 0; i < earlier.size(); ++i)
    if (!earlier[i].partner && !rewritten.extract(placeOf(earlier[i])) &&
        coverage.obstacleTo(earlier[i].record.identity.path).empty())
      positions.push_back(i);
  return positions;
}

} // namespace

FindingChanges compare(const Project& base, const Report& before, const Project& head, Report& after,
                       const ChangedFiles& changed, const std::vector<Finding>& silenced) {
  FindingChanges comparison;
  std::vector<Sighting> wasShown = carriedForward(base, before.findings, head, changed);
  std::vector<Sighting> isShown = sightingsOf(head, after.findings);
  matchFindings(head, wasShown, isShown);
  for (size_t i = 0; i < isShown.size(); ++i) {
    const std::optional<size_t> partner = isShown[i].partner;
    const std::string worsening = partner ? howItWorsened(wasShown[*partner].record, isShown[i].record) : "";
    if (!worsening.empty())
      after.findings[i].message += concat(" (not new, but ", worsening, ")");
    if (!partner || !worsening.empty())
      comparison.introduced.push_back(&after.findings[i]);
  }

  const auto newlyHidden = [&](const std::vector<Finding>& then, const std::vector<Finding>& now) {
    std::vector<Sighting> wasHidden = carriedForward(base, then, head, changed);
    std::vector<Sighting> isHidden = sightingsOf(head, now);
    matchFindings(head, wasHidden, isHidden);
    std::vector<const Finding*> added;
    for (size_t i = 0; i < isHidden.size(); ++i)
      if (const std::optional<size_t> partner = isHidden[i].partner;
          !partner || !howItWorsened(wasHidden[*partner].record, isHidden[i].record).empty())
        added.push_back(&now[i]);
    // What is only hidden was not fixed.
    matchFindings(head, wasShown, isHidden);
    std::ranges::move(isHidden, std::back_inserter(isShown));
    return added;
  };
  comparison.baselined = newlyHidden(before.hidden, after.hidden);
  comparison.suppressed = newlyHidden(before.suppressed, after.suppressed);
  newlyHidden({}, silenced);
  for (const size_t position : positionsOfFixed(wasShown, isShown, head))
    comparison.fixed.push_back(&before.findings[position]);
  return comparison;
}

std::string keepFindingsOfChange(const Analysis& head, Report& report, const ChangedFiles& changed,
                                 Severity least) {
  const auto isTouched = [&](const Finding& finding) {
    const auto isChanged = [&](const auto& part) { return changed.contains(part.at.file->path()); };
    return head.isOfDeploy(finding) || isChanged(finding) || std::ranges::any_of(finding.evidence, isChanged);
  };
  // Deleting a watchdog leaves no evidence in the changed file. Only the base shows that it did harm.
  const auto isInDoubt = [&](const Finding& it) { return it.severity >= least && !isTouched(it); };
  Base* base = std::ranges::any_of(report.findings, isInDoubt) ? head.request().base.get() : nullptr;
  const Analysis* earlier = base ? base->analysisFor(head) : nullptr;
  std::set<const Finding*> introduced;
  if (earlier)
    for (const Finding* finding :
         compare(earlier->project(), earlier->check(), head.project(), report, changed).introduced)
      introduced.insert(finding);
  std::vector<Finding> kept;
  for (Finding& finding : report.findings)
    if (isTouched(finding) || (finding.severity >= least && (!earlier || introduced.contains(&finding))))
      kept.push_back(std::move(finding));
  report.findings = std::move(kept);
  return base ? base->failure() : "";
}

FindingChanges compareByLines(const Report& report,
                              const std::function<bool(const SourceFile&, uint32_t, uint32_t)>& isChanged) {
  const auto startsOnChange = [&](const Evidence& step) {
    return isChanged(*step.at.file, step.at.begin().line, step.at.begin().line);
  };
  const auto onChangedLines = [&](const std::vector<Finding>& findings) {
    std::vector<const Finding*> found;
    for (const Finding& finding : findings)
      if (isChanged(*finding.at.file, finding.at.begin().line, finding.at.end().line) ||
          std::ranges::any_of(finding.evidence, startsOnChange))
        found.push_back(&finding);
    return found;
  };
  FindingChanges comparison;
  comparison.introduced = onChangedLines(report.findings);
  comparison.baselined = onChangedLines(report.hidden);
  comparison.suppressed = onChangedLines(report.suppressed);
  return comparison;
}

} // namespace durable
