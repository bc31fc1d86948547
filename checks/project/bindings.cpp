#include "checks/project/bindings.h"

#include "checks/files/paths.h"
#include "parsers/text.h"

namespace durable {

Reach reachOf(const Project& project, const DurableClass& type) {
  Reach reach;
  for (const Hosting* hosting : type.hostings) {
    reach.folders.insert(hosting->worker->folder());
    // `ctx.exports` reaches a class under its own name.
    reach.bindings.insert(hosting->declared->name);
    for (const Worker& worker : project.workers())
      for (const config::Environment* environment : worker.environments)
        for (const config::ObjectBinding& binding : environment->bindings)
          if (binding.className == hosting->declared->name &&
              (binding.scriptName.empty() ? &worker == hosting->worker
                                          : binding.scriptName == hosting->environment->workerName)) {
            reach.bindings.insert(binding.name);
            reach.folders.insert(worker.folder());
          }
  }
  if (reach.folders.empty())
    reach.folders.insert(paths::parent(type.location().file->path()));
  return reach;
}

/// Reads rather than peeks, so that the verdict is known to depend on each script that was searched.
std::vector<const ir::Module*> modulesWhere(const Project& project, const std::vector<std::string>& scripts,
                                            const Reach& reach,
                                            const std::function<bool(std::string_view)>& mayMatter) {
  std::vector<const ir::Module*> modules;
  for (const std::string& path : scripts)
    if (std::ranges::any_of(reach.folders,
                            [&](std::string_view folder) { return paths::isWithin(path, folder); }) &&
        mayMatter(project.files().read(path).file->text()))
      modules.push_back(&project.files().module(path));
  return modules;
}

bool mentionsBinding(std::string_view text, const Reach& reach) {
  return std::ranges::any_of(reach.bindings, [&](std::string_view name) { return containsName(text, name); });
}

std::vector<const Hosting*> hostingsBehind(const Project& project, const DurableClass& caller,
                                           std::string_view binding) {
  std::vector<const Hosting*> behind;
  for (const Hosting* own : caller.hostings) {
    const auto& bindings = own->environment->bindings;
    const auto bound = std::ranges::find(bindings, binding, &config::ObjectBinding::name);
    const std::string_view className = bound == bindings.end() ? binding : std::string_view(bound->className);
    const std::string_view script =
        bound == bindings.end() ? std::string_view() : std::string_view(bound->scriptName);
    for (const Worker& worker : project.workers())
      for (const Hosting& hosting : worker.hostings)
        if (hosting.declared->name == className &&
            (script.empty() ? &worker == own->worker : hosting.environment->workerName == script))
          behind.push_back(&hosting);
  }
  return behind;
}

const DurableClass* classBehind(const Project& project, const DurableClass& caller,
                                std::string_view binding) {
  for (const Hosting* hosting : hostingsBehind(project, caller, binding))
    if (hosting->type)
      return hosting->type;
  return nullptr;
}

} // namespace durable
