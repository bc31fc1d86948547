#include "checks/report/undeployed.h"

#include "checks/project/deployment.h"
#include "checks/report/rule.h"
#include "parsers/text.h"

namespace durable {
namespace {

/// The evidence against the first subject, if there is some against every one.
template <typename Range, typename Against>
std::optional<NeverDeployed> againstAll(const Range& subjects, const Against& against) {
  if (subjects.empty() ||
      !std::ranges::all_of(subjects, [&](const auto& it) { return against(it).has_value(); }))
    return std::nullopt;
  return against(subjects.front());
}

/// What a finding may be about, by the file that it is in.
struct Subjects {
  std::map<std::string_view, const Worker*> workers;
  /// By name too. There are several if classes of one name share the file.
  std::map<std::pair<const SourceFile*, std::string_view>, std::vector<const DurableClass*>> classes;

  explicit Subjects(const Project& project) {
    for (const Worker& worker : project.workers())
      workers.emplace(worker.path(), &worker);
    for (const auto& type : project.classes()) {
      for (const SourceFile* file : type->files())
        classes[{file, type->name()}].push_back(type.get());
      if (!type->files().contains(type->location().file))
        classes[{type->location().file, type->name()}].push_back(type.get());
    }
  }
};

using EnvironmentsByName = std::map<std::string, const config::Environment*>;

std::optional<NeverDeployed> againstFinding(Subjects& subjects, Deployment& deployment,
                                            std::map<const Worker*, EnvironmentsByName>& indexes,
                                            const Finding& finding) {
  const Worker* worker = subjects.workers[finding.at.file->path()];
  if (!worker)
    return againstAll(subjects.classes[{finding.at.file, finding.className}],
                      [&](const DurableClass* type) { return deployment.against(*type); });
  if (const std::optional<NeverDeployed>& whole = deployment.against(*worker))
    return whole;
  EnvironmentsByName& environments = indexes[worker];
  if (environments.empty())
    for (const config::Environment* environment : worker->environments)
      environments.emplace(environmentName(*environment), environment);
  return againstAll(finding.environments, [&](const std::string& name) {
    const auto found = environments.find(name);
    return found == environments.end() ? std::nullopt : deployment.against(*worker, *found->second);
  });
}

} // namespace

void softenUndeployed(const Project& project, std::vector<Finding>& findings) {
  Deployment deployment(project);
  Subjects subjects(project);
  std::map<const Worker*, EnvironmentsByName> indexes;
  for (Finding& finding : findings) {
    if (finding.severity == Severity::Note || project.isNamed(finding.at.file->path()))
      continue;
    if (const std::optional<NeverDeployed> evidence =
            againstFinding(subjects, deployment, indexes, finding)) {
      finding.severity = Severity::Note;
      for (Fix& fix : finding.fixes)
        fix.isSafe = false;
      finding.message += concat("; this is only a note, because ", evidence->reason);
      finding.evidence.push_back({evidence->at, evidence->sight});
    }
  }
}

} // namespace durable
