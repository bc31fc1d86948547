#include "checks/report/undeployed.h"

#include "checks/project/deployment.h"
#include "checks/report/rule.h"
#include "parsers/text.h"

namespace durable {
namespace {

/// The evidence against the first subject, if there is some against every one.
template <typename Subjects, typename Against>
std::optional<NeverDeployed> againstAll(const Subjects& subjects, const Against& against) {
  if (subjects.empty() ||
      !std::ranges::all_of(subjects, [&](const auto& it) { return against(it).has_value(); }))
    return std::nullopt;
  return against(subjects.front());
}

/// More than one if classes of one name share the file that it is in.
std::vector<const DurableClass*> classesBehind(const Project& project, const Finding& finding) {
  std::vector<const DurableClass*> classes;
  for (const auto& type : project.classes())
    if (type->name() == finding.className &&
        (type->location().file == finding.at.file || type->files().contains(finding.at.file)))
      classes.push_back(type.get());
  return classes;
}

using EnvironmentsByName = std::map<std::string, const config::Environment*>;

std::optional<NeverDeployed> againstFinding(const Project& project, Deployment& deployment,
                                            std::map<const Worker*, EnvironmentsByName>& indexes,
                                            const Finding& finding) {
  const auto worker = std::ranges::find(project.workers(), finding.at.file->path(), &Worker::path);
  if (worker == project.workers().end())
    return againstAll(classesBehind(project, finding),
                      [&](const DurableClass* type) { return deployment.against(*type); });
  if (const std::optional<NeverDeployed>& whole = deployment.against(*worker))
    return whole;
  EnvironmentsByName& environments = indexes[&*worker];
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
  std::map<const Worker*, EnvironmentsByName> indexes;
  for (Finding& finding : findings) {
    if (finding.severity == Severity::Note || project.isNamed(finding.at.file->path()))
      continue;
    if (const std::optional<NeverDeployed> evidence = againstFinding(project, deployment, indexes, finding)) {
      finding.severity = Severity::Note;
      for (Fix& fix : finding.fixes)
        fix.isSafe = false;
      finding.message += concat("; this is only a note, because ", evidence->reason);
      finding.evidence.push_back({evidence->at, evidence->sight});
    }
  }
}

} // namespace durable
