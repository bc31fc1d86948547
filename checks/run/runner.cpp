#include "checks/run/runner.h"

#include "checks/files/parallel.h"
#include "checks/project/project_cache.h"

namespace durable {
namespace {

struct KeptFindings {
  std::vector<const Rule*> rules;
  std::vector<Finding> findings;
};

/// Calls `judge` unless the verdict was made by the same rules.
std::vector<Finding> keptIn(std::optional<Verdict>& verdict, RuleList rules,
                            const std::function<void(std::vector<Finding>&)>& judge) {
  const KeptFindings* kept = verdict ? std::any_cast<KeptFindings>(&verdict->content) : nullptr;
  if (kept && std::ranges::equal(kept->rules, rules))
    return kept->findings;
  const Files::Recording recording(verdict.emplace().read);
  std::vector<Finding> findings;
  judge(findings);
  verdict->content = KeptFindings{{rules.begin(), rules.end()}, findings};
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
  return keptIn(project_.cache().lookups().of(type).verdict, rules_, [&](std::vector<Finding>& findings) {
    // A config that is code takes its constants from other scripts.
    for (const Hosting* hosting : type.hostings)
      for (const auto& source : hosting->worker->config->sources)
        project_.files().read(source->path());
    if (type.exceededLimit().empty())
      apply(&Rule::checkClass, type, findings);
    for (Finding& finding : findings)
      finding.className = type.name();
  });
}

std::vector<Finding> Runner::findingsOf(const Worker& worker) const {
  return keptIn(project_.cache().lookups().verdictOn(worker, project_), rules_,
                [&](std::vector<Finding>& findings) {
                  for (const Hosting& hosting : worker.hostings)
                    if (hosting.exportedAt)
                      project_.files().read(hosting.exportedAt.file->path());
                  apply(&Rule::checkWorker, worker, findings);
                });
}

std::vector<Finding> Runner::judgeProject() const {
  const auto& classes = project_.classes();
  std::vector<std::vector<Finding>> byClass(classes.size());
  project_.cache().inParallel(classes.size(), project_.options().threads,
                              [&](size_t i) { byClass[i] = findingsOf(*classes[i]); });
  std::vector<Finding> findings;
  for (std::vector<Finding>& some : byClass)
    std::ranges::move(some, std::back_inserter(findings));
  onLargeStack([&] {
    for (const Worker& worker : project_.workers())
      std::ranges::move(findingsOf(worker), std::back_inserter(findings));
    apply(&Rule::checkProject, project_, findings);
  });
  return findings;
}

void Runner::judge(const UnusedSuppression& unused, std::vector<Finding>& findings) const {
  apply(&Rule::checkUnusedSuppression, unused, findings);
}

} // namespace durable
