#include "checks/run/runner.h"

#include "checks/files/parallel.h"
#include "checks/project/project_cache.h"
#include "checks/report/saved_findings.h"
#include "checks/report/uncalled.h"

#include <iterator>
#include <numeric>

namespace durable {
namespace {

/// The rules that judge, each with its thresholds.
using Judges = std::vector<std::pair<const Rule*, std::vector<double>>>;

Judges judgesOf(RuleList rules, const Settings& settings) {
  Judges judges;
  for (const Rule* rule : rules) {
    std::vector<double>& values = judges.emplace_back(rule, std::vector<double>()).second;
    for (const Threshold& threshold : settings.of(*rule).thresholds)
      values.push_back(threshold.value);
  }
  return judges;
}

std::string questionOf(const Judges& judges) {
  cache::Writer writer;
  for (const auto& [rule, thresholds] : judges)
    writer(rule->name, thresholds);
  return cache::bytesOf("findings", writer.bytes);
}

struct KeptFindings {
  Judges judges;
  /// For each class that was judged, whether it was past a limit.
  std::vector<bool> passedOver;
  std::vector<Finding> findings;
};

const KeptFindings* keptBy(const std::optional<Verdict>& verdict, const Judges& judges) {
  const KeptFindings* kept = verdict ? std::any_cast<KeptFindings>(&verdict->content) : nullptr;
  return kept && kept->judges == judges ? kept : nullptr;
}

bool isPassedOver(const DurableClass* type) {
  return type && !type->exceededLimit().empty();
}

/// Calls `judge` unless the verdict was made by the same rules, with the same classes in view.
std::vector<Finding> keptIn(std::optional<Verdict>& verdict, const Judges& judges,
                            const std::vector<bool>& passedOver,
                            const std::function<void(std::vector<Finding>&)>& judge) {
  if (const KeptFindings* kept = keptBy(verdict, judges); kept && kept->passedOver == passedOver)
    return kept->findings;
  const Files::Recording recording(verdict.emplace().read);
  std::vector<Finding> findings;
  judge(findings);
  verdict->content = KeptFindings{judges, passedOver, findings};
  return findings;
}

} // namespace

template <typename Subject>
void Runner::apply(void (*Rule::*check)(const Subject&, Context&), const Subject& subject,
                   const Settings& settings, std::vector<Finding>& findings) const {
  for (const Rule* rule : rules_)
    if (const auto run = rule->*check) {
      const RuleSettings own = settings.of(*rule);
      Context context(project_, *rule, own.thresholds, findings);
      run(subject, context);
    }
}

std::vector<Finding> Runner::findingsOf(const DurableClass& type) const {
  std::optional<Verdict>& verdict = project_.cache().lookups().of(type).verdict;
  const Settings& settings = settings_.of(type.location().file->path());
  const Judges judges = judgesOf(rules_, settings);
  // Or an editor would spend the whole limit again on every run.
  if (const KeptFindings* kept = keptBy(verdict, judges); kept && kept->passedOver.front())
    type.effort().giveUp();
  const auto judgeClass = [&](std::vector<Finding>& findings) {
    // A config that is code takes its constants from other scripts.
    for (const Hosting* hosting : type.hostings)
      for (const auto& source : hosting->worker->config->sources)
        project_.files().read(source->path());
    if (!isPassedOver(&type))
      findings = savedAnswer<std::vector<Finding>>(project_, type, questionOf(judges), [&] {
        std::vector<Finding> found;
        apply(type.type().isWorker ? &Rule::checkHandlers : &Rule::checkClass, type, settings, found);
        softenUncalled(project_, type, found);
        return found;
      });
    for (Finding& finding : findings)
      finding.className = type.name();
  };
  return withinEffort([&] { return keptIn(verdict, judges, {isPassedOver(&type)}, judgeClass); });
}

std::vector<Finding> Runner::findingsOf(const Worker& worker) const {
  std::vector<bool> passedOver;
  for (const Hosting& hosting : worker.hostings)
    passedOver.push_back(isPassedOver(hosting.type));
  const Settings& settings = settings_.of(worker.path());
  return keptIn(project_.cache().lookups().verdictOn(worker, project_), judgesOf(rules_, settings),
                passedOver, [&](std::vector<Finding>& findings) {
                  for (const Hosting& hosting : worker.hostings)
                    if (hosting.exportedAt)
                      project_.files().read(hosting.exportedAt.file->path());
                  apply(&Rule::checkWorker, worker, settings, findings);
                });
}

std::vector<Finding> Runner::judgeProject() const {
  std::vector<Finding> findings = judgeEverySubject();
  while (project_.savedAnswers() && project_.savedAnswers()->restartNearLimit())
    findings = judgeEverySubject();
  return findings;
}

std::vector<Finding> Runner::judgeEverySubject() const {
  auto classes = project_.classes();
  std::ranges::copy(project_.handlers(), std::back_inserter(classes));
  for (const auto& type : classes)
    type->startWork();
  std::vector<std::vector<Finding>> byClass(classes.size());
  // The largest go first, so that no thread is left with one at the end.
  std::vector<size_t> order(classes.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater(), [&](size_t i) { return classes[i]->files().size(); });
  project_.cache().inParallel(order.size(), project_.options().threads,
                              [&](size_t i) { byClass[order[i]] = findingsOf(*classes[order[i]]); });
  std::vector<Finding> others;
  const auto judgeOthers = [&] {
    others.clear();
    for (const Worker& worker : project_.workers())
      std::ranges::move(findingsOf(worker), std::back_inserter(others));
    apply(&Rule::checkProject, project_, settings_.main(), others);
  };
  onLargeStack([&] { withinEffort(judgeOthers); });

  std::vector<Finding> findings;
  for (size_t i = 0; i < classes.size(); ++i)
    if (!isPassedOver(classes[i].get()))
      std::ranges::move(byClass[i], std::back_inserter(findings));
  std::ranges::move(others, std::back_inserter(findings));
  return findings;
}

std::vector<Finding> Runner::judge(const Deploy& deploy) const {
  return withinEffort([&] {
    std::vector<Finding> findings;
    apply(&Rule::checkDeploy, deploy, settings_.main(), findings);
    return findings;
  });
}

void Runner::judge(const SuppressionUse& use, std::vector<Finding>& findings) const {
  apply(&Rule::checkSuppression, use, settings_.of(use.suppression.at.file->path()), findings);
}

} // namespace durable
