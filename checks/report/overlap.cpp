#include "checks/report/overlap.h"

#include <algorithm>
#include <set>
#include <tuple>

namespace durable {
namespace {

std::set<std::string> environmentsOf(const Finding& finding) {
  return {finding.environments.begin(), finding.environments.end()};
}

/// The costlier one speaks, or a cheap class would hide the growth of another that shares its code.
void mergeInto(Finding& kept, std::set<std::string>& keptEnvironments, Finding other) {
  if (kept.cost && other.cost &&
      std::tie(other.cost->wakesPerDay, other.cost->gigabyteSecondsEach) >
          std::tie(kept.cost->wakesPerDay, kept.cost->gigabyteSecondsEach)) {
    std::swap(kept, other);
    keptEnvironments = environmentsOf(kept);
  }
  for (std::string& environment : other.environments)
    if (keptEnvironments.insert(environment).second)
      kept.environments.push_back(std::move(environment));
}

} // namespace

void sortByPlace(std::vector<Finding>& findings) {
  std::ranges::stable_sort(findings, [](const Finding& a, const Finding& b) {
    return a.at == b.at ? a.rule < b.rule : a.at < b.at;
  });
}

void mergeDuplicates(std::vector<Finding>& findings) {
  // Several things can be passed over, or be invalid, at one place.
  std::ranges::stable_sort(findings, {}, [](const Finding& it) {
    return it.className.empty() ? std::string_view(it.message) : "";
  });
  sortByPlace(findings);
  std::vector<Finding> merged;
  std::set<std::string> environmentsOfLast;
  for (Finding& finding : findings) {
    const bool isDistinct = merged.empty() || merged.back().at != finding.at ||
                            merged.back().rule != finding.rule ||
                            (finding.className.empty() && merged.back().message != finding.message);
    if (!isDistinct && finding.severity < merged.back().severity)
      continue;
    if (!isDistinct && finding.severity == merged.back().severity) {
      mergeInto(merged.back(), environmentsOfLast, std::move(finding));
      continue;
    }
    environmentsOfLast = environmentsOf(finding);
    (isDistinct ? merged.emplace_back() : merged.back()) = std::move(finding);
  }
  findings = std::move(merged);
}

void dropOutspoken(std::vector<Finding>& findings) {
  std::set<std::pair<const SourceFile*, uint32_t>> lines;
  for (const Finding& finding : findings)
    if (finding.severity != Severity::Note && finding.yieldsAt.empty())
      lines.emplace(finding.at.file, finding.at.begin().line);
  std::erase_if(findings, [&](const Finding& finding) {
    return std::ranges::any_of(finding.yieldsAt, [&](Location at) {
      return lines.contains({at.file, at.begin().line});
    });
  });
}

void dropOverruled(std::vector<Finding>& findings) {
  std::set<std::pair<std::string_view, Location>> overruled;
  for (const Finding& finding : findings)
    for (const auto& [rule, at] : finding.overrules)
      overruled.emplace(rule, at);
  std::erase_if(findings, [&](const Finding& finding) {
    return overruled.contains({finding.rule, finding.at});
  });
}

} // namespace durable
