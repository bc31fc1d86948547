#include "checks/run/runner.h"

#include "checks/files/parallel.h"
#include "checks/project/project_cache.h"

#include <iterator>

namespace durable {
namespace {

struct KeptFindings {
  std::vector<const Rule*> rules;
  /// For each class that was judged, whether it was past a limit.
  std::vector<bool> passedOver;
  std::vector<Finding> findings;
};

const KeptFindings* keptBy(const std::optional<Verdict>& verdict, RuleList rules) {
  const KeptFindings* kept = verdict ? std::any_cast<KeptFindings>(&verdict->content) : nullptr;
  return kept && std::ranges::equal(kept->rules, rules) ? kept : nullptr;
}

bool isPassedOver(const DurableClass* type) {
  return type && !type->exceededLimit().empty();
}

/// Calls `judge` unless the verdict was made by the same rules, with the same classes in view.
std::vector<Finding> keptIn(std::optional<Verdict>& verdict, RuleList rules,
                            const std::vector<bool>& passedOver,
                            const std::function<void(std::vector<Finding>&)>& judge) {
  if (const KeptFindings* kept = keptBy(verdict, rules); kept && kept->passedOver == passedOver)
    return kept->findings;
  const Files::Recording recording(verdict.emplace().read);
  std::vector<Finding> findings;
  judge(findings);
  verdict->content = KeptFindings{{rules.begin(), rules.end()}, passedOver, findings};
  return findings;
}

} // namespace

Runner::Runner(const Project& project, const Settings& settings, RuleList rules)
    : project_(project), rules_(rules) {
  for (const Rule* rule : rules)
    settings_.push_back(settings.of(*rule));
}

template <typename Subject>
void Runner::apply(void (*Rule::*check)(const Subject&, Context&), const Subject& subject,
                   std::vector<Finding>& findings) const {
  for (size_t i = 0; i < rules_.size(); ++i)
    if (const auto run = rules_[i]->*check) {
      Context context(project_, *rules_[i], settings_[i].thresholds, findings);
      run(subject, context);
    }
}

std::vector<Finding> Runner::findingsOf(const DurableClass& type) const {
  std::optional<Verdict>& verdict = project_.cache().lookups().of(type).verdict;
  // Or an editor would spend the whole limit again on every run.
  if (const KeptFindings* kept = keptBy(verdict, rules_); kept && kept->passedOver.front())
    type.effort().giveUp();
  const auto judgeClass = [&](std::vector<Finding>& findings) {
    // A config that is code takes its constants from other scripts.
    for (const Hosting* hosting : type.hostings)
      for (const auto& source : hosting->worker->config->sources)
        project_.files().read(source->path());
    if (!isPassedOver(&type))
      apply(type.type().isWorker ? &Rule::checkHandlers : &Rule::checkClass, type, findings);
    for (Finding& finding : findings)
      finding.className = type.name();
  };
  return withinEffort([&] { return keptIn(verdict, rules_, {isPassedOver(&type)}, judgeClass); });
}

std::vector<Finding> Runner::findingsOf(const Worker& worker) const {
  std::vector<bool> passedOver;
  for (const Hosting& hosting : worker.hostings)
    passedOver.push_back(isPassedOver(hosting.type));
  return keptIn(project_.cache().lookups().verdictOn(worker, project_), rules_, passedOver,
                [&](std::vector<Finding>& findings) {
                  for (const Hosting& hosting : worker.hostings)
                    if (hosting.exportedAt)
                      project_.files().read(hosting.exportedAt.file->path());
                  apply(&Rule::checkWorker, worker, findings);
                });
}

std::vector<Finding> Runner::judgeProject() const {
  auto classes = project_.classes();
  std::ranges::copy(project_.handlers(), std::back_inserter(classes));
  for (const auto& type : classes)
    type->startWork();
  std::vector<std::vector<Finding>> byClass(classes.size());
  project_.cache().inParallel(classes.size(), project_.options().threads,
                              [&](size_t i) { byClass[i] = findingsOf(*classes[i]); });
  std::vector<Finding> others;
  const auto judgeOthers = [&] {
    others.clear();
    for (const Worker& worker : project_.workers())
      std::ranges::move(findingsOf(worker), std::back_inserter(others));
    apply(&Rule::checkProject, project_, others);
  };
  onLargeStack([&] { withinEffort(judgeOthers); });

  std::vector<Finding> findings;
  for (size_t i = 0; i < classes.size(); ++i)
    if (!isPassedOver(classes[i].get()))
      std::ranges::move(byClass[i], std::back_inserter(findings));
  std::ranges::move(others, std::back_inserter(findings));
  return findings;
}

void Runner::judge(const UnusedSuppression& unused, std::vector<Finding>& findings) const {
  apply(&Rule::checkUnusedSuppression, unused, findings);
}

} // namespace durable
