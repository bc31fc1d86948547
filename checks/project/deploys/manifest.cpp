#include "checks/project/deploys/manifest.h"

#include "checks/files/paths.h"
#include "checks/project/bindings.h"

namespace durable {
namespace {

bool isAnyChanged(const std::set<const ir::Module*>& modules, const ChangedFiles& changed) {
  return std::ranges::any_of(modules,
                             [&](const ir::Module* it) { return changed.contains(it->file->path()); });
}

/// A real id is hexadecimal and not all zeros. One that is left out is provisioned by Wrangler.
bool isPlaceholderId(std::string_view id) {
  const bool isFilledIn = id.find_first_of("${%") != std::string_view::npos || id.starts_with("__");
  return !id.empty() && !isFilledIn &&
         (id.find_first_not_of("0-") == std::string_view::npos ||
          id.find_first_not_of("0123456789abcdefABCDEF-") != std::string_view::npos);
}

} // namespace

const Hosting* Script::hostingOf(std::string_view className) const {
  const auto found = hostings.find(className);
  return found == hostings.end() ? nullptr : found->second;
}

bool Script::isRefused() const {
  // Older versions of Wrangler leave these two to the API, which knows the classes of pruned steps.
  const auto refuses = [](const MigrationFault& it) {
    return it.kind != MigrationFault::Kind::NothingToDelete &&
           it.kind != MigrationFault::Kind::NothingToRename &&
           it.kind != MigrationFault::Kind::LastTagRepeated;
  };
  return migrations.isEmpty() || std::ranges::any_of(migrations.faults, refuses) ||
         std::ranges::count(worker->hostedIn(*environment), Hosting::Status::NotExported, &Hosting::status) >
             0;
}

std::string Script::bindingWithoutId() const {
  for (const auto& [list, id] : {std::pair("d1_databases", "database_id"), std::pair("kv_namespaces", "id")})
    for (const config::Value& binding : (*environment->table)[list].items)
      if (isPlaceholderId(binding[id].text))
        return binding["binding"].text;
  return "";
}

Manifest::Manifest(const Project& project) : project_(project) {
  for (const Worker& worker : project.workers())
    for (const config::Environment* environment : worker.environments)
      scripts_.push_back({&worker, environment, {*worker.config, *environment}});
  const auto noteTransfers = [&](const std::vector<ClassOperation>& operations) {
    for (const ClassOperation& it : operations)
      if (it.kind == ClassOperation::Kind::TransferIn)
        transfers_.emplace(it.otherWorker, it.from);
  };
  for (Script& script : scripts_) {
    for (const Hosting* hosting : script.worker->hostedIn(*script.environment))
      script.hostings.emplace(hosting->declared->name, hosting);
    byName_[script.name()].push_back(&script);
    byEnvironment_[{script.worker, script.environment->name}] = &script;
    noteTransfers(script.migrations.exported);
    for (const MigrationStep& step : script.migrations.steps)
      noteTransfers(step.operations);
  }
}

const std::vector<const Script*>& Manifest::scriptsNamed(std::string_view name) const {
  static const std::vector<const Script*> none;
  const auto found = byName_.find(name);
  return found == byName_.end() || name.empty() ? none : found->second;
}

const Script* Manifest::scriptOf(const Worker* worker, std::string_view environment) const {
  const auto found = byEnvironment_.find({worker, environment});
  return found == byEnvironment_.end() ? nullptr : found->second;
}

const StoredState& Manifest::stateOf(const DurableClass& type) const {
  return states_.try_emplace(&type, type).first->second;
}

const ObjectNames& Manifest::namesOf(const DurableClass& type) const {
  const auto known = names_.find(&type);
  return known != names_.end()
             ? known->second
             : names_.emplace(&type, objectNamesOf(project_, type, namingCalls_)).first->second;
}

bool Manifest::namesDependOn(const DurableClass& type, const ChangedFiles& changed) const {
  const Reach reach = reachOf(project_, type);
  // The scripts of other Workers are ruled out without reading any.
  const auto mayNameIt = [&](const ChangedFiles::value_type& file) {
    const auto holdsIt = [&](std::string_view folder) { return paths::isWithin(file.first, folder); };
    return ir::isScriptPath(file.first) &&
           (std::ranges::any_of(reach.folders, holdsIt) ||
            std::ranges::none_of(project_.workers(), holdsIt, &Worker::folder));
  };
  return std::ranges::any_of(changed, mayNameIt) && isAnyChanged(namesOf(type).modules, changed);
}

bool Manifest::dependsOn(const ChangedFiles& changed) const {
  for (const auto& [path, file] : changed) {
    // A link or a submodule stands for files that are not listed.
    const bool isIndirect = project_.files().isFolder(path) || project_.files().canonical(path) != path;
    if (isIndirect || config::isWranglerConfigName(paths::name(path)) || path.ends_with(".sql") ||
        path.ends_with("journal.json"))
      return true;
  }
  for (const Worker& worker : project_.workers()) {
    const auto isChanged = [&](const auto& file) { return changed.contains(file->path()); };
    const auto losesExport = [](const Hosting& it) { return it.status == Hosting::Status::NotExported; };
    if (isChanged(worker.config->file) || std::ranges::any_of(worker.config->sources, isChanged) ||
        std::ranges::any_of(worker.hostings, losesExport))
      return true;
  }
  return std::ranges::any_of(project_.classes(), [&](const auto& type) {
    const auto isChanged = [&](const SourceFile* it) { return changed.contains(it->path()); };
    return !type->hostings.empty() &&
           (std::ranges::any_of(type->files(), isChanged) || namesDependOn(*type, changed));
  });
}

} // namespace durable
