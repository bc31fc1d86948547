#include "checks/run/baselining.h"

#include "checks/files/paths.h"
#include "checks/report/matching.h"
#include "checks/report/overlap.h"
#include "checks/run/coverage.h"
#include "parsers/text.h"

#include <algorithm>
#include <utility>

namespace durable {
namespace {

class BaselineUse {
public:
  BaselineUse(const Analysis& analysis, const Baseline& baseline, Report& report, BaselineOutcome& outcome)
      : analysis_(analysis), project_(analysis.project()), baseline_(baseline), report_(report),
        outcome_(outcome), folder_(project_.files().canonical(std::string(paths::parent(baseline.path)))) {
    // A baseline that is kept outside the project should still serve another checkout of it.
    if (const std::string_view root = project_.rootOf(folder_); !paths::isWithin(folder_, root))
      folder_ = root;
    for (const Baseline::Entry& entry : baseline.entries)
      entries_.emplace_back(Sighting{entry}).record.identity.path = paths::join(folder_, entry.identity.path);
    for (const Finding& finding : report.findings)
      findings_.push_back({recordOf(project_, finding), finding.at.begin().line});
    matchFindings(project_, entries_, findings_);
  }

  void hideFindings() {
    std::vector<Finding> all = std::exchange(report_.findings, {});
    for (size_t i = 0; i < all.size(); ++i) {
      Baseline::Entry now = findings_[i].record;
      now.identity.path = paths::relative(now.identity.path, folder_);
      const std::optional<size_t> partner = findings_[i].partner;
      const Baseline::Entry* entry = partner ? &baseline_.entries[*partner] : nullptr;
      const std::string worsening = entry ? howItWorsened(*entry, now) : "";
      if (entry && worsening.empty()) {
        keep(*entry, std::move(now));
        report_.hidden.push_back(std::move(all[i]));
      } else if (analysis_.isAskedAbout(all[i])) {
        if (entry) {
          outcome_.outgrown.emplace_back(*entry, worsening);
          all[i].message += concat(" (shown despite the baseline: ", worsening, ")");
        }
        outcome_.missing.push_back(std::move(now));
        report_.findings.push_back(std::move(all[i]));
      } else if (entry) {
        outcome_.kept.push_back(*entry);
      }
    }
  }

  void sortOutUnusedEntries() {
    Coverage coverage(project_);
    for (size_t i = 0; i < entries_.size(); ++i) {
      if (entries_[i].partner)
        continue;
      const Identity& identity = entries_[i].record.identity;
      const auto has = [&](RuleList rules) {
        return std::ranges::find(rules, identity.rule, &Rule::name) != rules.end();
      };
      const bool wasSought = analysis_.judgesEveryDeployment() &&
                             (has(analysis_.settingsOf(identity.path).selected) || !has(analysis_.rules())) &&
                             project_.isAskedAbout(identity.path) && coverage.includes(identity.path);
      const std::string obstacle = wasSought ? coverage.obstacleTo(identity.path) : "";
      if (!obstacle.empty())
        outcome_.obstacles.insert(obstacle);
      (wasSought && obstacle.empty() ? outcome_.stale : outcome_.kept).push_back(baseline_.entries[i]);
    }
  }

private:
  void keep(const Baseline::Entry& entry, Baseline::Entry now) {
    for (size_t i = 0; i < now.cost.size(); ++i)
      if (entry.cost[i] && now.cost[i])
        now.cost[i] = std::min(entry.cost[i], now.cost[i]);
    if (now.hasCost() && !entry.hasCost())
      outcome_.newlyCosted.push_back(now);
    outcome_.kept.push_back(std::move(now));
  }

  const Analysis& analysis_;
  const Project& project_;
  const Baseline& baseline_;
  Report& report_;
  BaselineOutcome& outcome_;
  std::string folder_;
  std::vector<Sighting> entries_;
  std::vector<Sighting> findings_;
};

} // namespace

void applyBaselines(const Analysis& analysis, Report& report) {
  if (!analysis.baseline().path.empty()) {
    BaselineUse use(analysis, analysis.baseline(), report, report.baseline);
    use.hideFindings();
    use.sortOutUnusedEntries();
  }
  for (const Baseline& baseline : analysis.otherBaselines()) {
    BaselineOutcome unused;
    BaselineUse(analysis, baseline, report, unused).hideFindings();
  }
  sortByPlace(report.hidden);
}

} // namespace durable
