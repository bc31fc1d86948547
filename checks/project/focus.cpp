#include "checks/project/focus.h"

#include "checks/files/parallel.h"
#include "checks/files/paths.h"
#include "checks/project/bindings.h"
#include "checks/project/main_script.h"
#include "parsers/text.h"

namespace durable {
namespace {

bool holdsAny(const Worker& worker, const std::set<std::string>& files) {
  return std::ranges::any_of(files,
                             [&](const std::string& it) { return paths::isWithin(it, worker.folder()); });
}

bool hasBinding(const Worker& worker, const std::function<bool(const config::ObjectBinding&)>& test) {
  return std::ranges::any_of(worker.environments, [&](const config::Environment* it) {
    return std::ranges::any_of(it->bindings, test);
  });
}

bool exportsAll(std::string_view text) {
  return contains(text, "export *") || contains(text, "export*");
}

} // namespace

Focus::Focus(const Project& project, const ScriptChange& change, const std::vector<Clues>& clues)
    : project_(project), change_(change), importers_(project.resolver(), change.paths) {
  findClassFiles(clues);
  for (const Worker& worker : project.workers())
    if (holdsAny(worker, change.paths))
      changedWorkers_.push_back(&worker);
  workers_.insert(changedWorkers_.begin(), changedWorkers_.end());
  onLargeStack([&] {
    for (const Worker& worker : project.workers())
      findHostings(worker);
  });
}

void Focus::findClassFiles(const std::vector<Clues>& clues) {
  std::multimap<std::string_view, const Clues*> subclassFiles;
  std::vector<const Clues*> files;
  for (const Clues& file : clues)
    if (file.mayDefineObject || project_.isNamed(file.path))
      files.push_back(&file);
    else
      for (const std::string& base : file.extended)
        subclassFiles.emplace(base, &file);
  for (size_t i = 0; i < files.size(); ++i)
    for (const std::string& name : files[i]->declared)
      while (const auto subclass = subclassFiles.extract(name))
        files.push_back(subclass.mapped());

  inParallel(files.size(), project_.options().threads,
             [&](size_t i) { importers_.contains(files[i]->path); });
  for (const Clues* file : files)
    if (importers_.contains(file->path)) {
      classFiles_.insert(file->path);
      classNames_.insert(file->declared.begin(), file->declared.end());
    }
}

void Focus::findHostings(const Worker& worker) {
  // A config that is code takes its constants from other scripts.
  const bool isReconfigured = std::ranges::any_of(
      worker.config->sources, [&](const auto& it) { return change_.paths.contains(it->path()); });
  const bool isNear = bearsOn(worker) || holdsAny(worker, classFiles_);
  for (const Hosting& hosting : worker.hostings) {
    const std::string& name = hosting.declared->name;
    bool isAffected = isReconfigured || std::ranges::any_of(changedWorkers_, [&](const Worker* caller) {
                        return mayBeCalledByChange(*caller, hosting);
                      });
    if (!isAffected && (isNear || classNames_.contains(name) || containsName(change_.text, name))) {
      const std::string main = mainScriptOf(project_, worker, *hosting.environment);
      std::set<std::string> seen;
      // A class that the entry point does not lead to is matched by its name.
      isAffected = (isNear && classNames_.contains(name)) || mayChangeExport(main, name, seen);
    }
    if (isAffected) {
      hostings_[&hosting] = true;
      workers_.insert(&worker);
    }
  }
  if (hasBinding(worker, [&](const auto& binding) { return containsName(change_.text, binding.name); }))
    workers_.insert(&worker);
}

/// Rules read a class's callers for how many objects it has, and for who waits for it.
bool Focus::mayBeCalledByChange(const Worker& caller, const Hosting& hosting) const {
  const std::string& name = hosting.declared->name;
  const bool isOwn = &caller == hosting.worker;
  if (isOwn && (routesByUrl(change_.text) || containsName(change_.text, "exports." + name)))
    return true;
  return hasBinding(caller, [&](const config::ObjectBinding& binding) {
    return binding.className == name && (isOwn || !binding.scriptName.empty()) &&
           containsName(change_.text, binding.name);
  });
}

/// An entry point imports all of its classes, so each export is followed on its own.
bool Focus::mayChangeExport(const std::string& path, std::string_view name,
                            std::set<std::string>& seen) const {
  if (path.empty() || !seen.insert(concat(path, "\n", name)).second || !importers_.contains(path))
    return false;
  if (change_.paths.contains(path) && (containsName(change_.text, name) || exportsAll(change_.text)))
    return true;
  const std::string_view text = project_.files().read(path).file->text();
  if (!containsName(text, name) && !exportsAll(text))
    return name == "default";
  const auto follow = [&](std::string_view specifier, std::string_view imported) {
    return imported == "*" || mayChangeExport(project_.resolver().locate(path, specifier), imported, seen);
  };
  const ir::Module& module = project_.files().module(path);
  const auto found = module.exports.find(name);
  if (found == module.exports.end())
    return std::ranges::any_of(module.starExports, [&](std::string_view it) { return follow(it, name); });
  const ir::Export& entry = found->second;
  if (!entry.value)
    return follow(entry.from, entry.importedName);
  const ir::Variable* variable = entry.value->kind == ir::Kind::Name ? entry.value->variable : nullptr;
  return !variable || variable->importedFrom.empty() ||
         follow(variable->importedFrom, variable->importedName);
}

bool Focus::addCallees(const std::vector<std::shared_ptr<DurableClass>>& classes) {
  const size_t before = hostings_.size();
  for (const auto& type : classes) {
    std::set<std::string_view> bindings;
    for (const Step* call : type->steps(Effect::Remote))
      if (call->has(Trait::ToObject))
        bindings.insert(call->target);
    for (const std::string_view binding : bindings)
      for (const Hosting* callee : hostingsBehind(project_, *type, binding))
        hostings_.emplace(callee, false);
  }
  return hostings_.size() > before;
}

bool Focus::bearsOn(const DurableClass& type) const {
  return importers_.contains(type.location().file->path()) ||
         std::ranges::any_of(type.hostings,
                             [&](const Hosting* it) { return traces(*it) && hostings_.at(it); });
}

bool Focus::knowsAllAbout(const std::string& path) const {
  return ir::isScriptPath(path) && importers_.contains(path);
}

} // namespace durable
