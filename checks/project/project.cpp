#include "checks/project/project.h"

#include "checks/project/config_scripts/config_scripts.h"
#include "checks/project/discovery.h"
#include "checks/files/paths.h"

namespace durable {

Project::Project(llvm::vfs::FileSystem& fileSystem, ProjectOptions options)
    : options_(std::move(options)),
      ownCache_(options_.cache ? nullptr : std::make_unique<ProjectCache>(fileSystem, ProjectCache::OneRun)),
      cache_(options_.cache ? *options_.cache : *ownCache_), inventory_(cache_.inventory(options_)),
      unreadable_(inventory_.unreadable) {
  readConfigs();
  for (const Clues& file : cache_.clues(options_.threads)) {
    if (!file.error.empty())
      unreadable_.push_back(files().read(file.path));
    if (file.hasSuppressions)
      scriptsWithSuppressions_.push_back(file.path);
    if (file.mayNameObjects)
      scriptsThatNameObjects_.push_back(file.path);
  }
  Discovered discovered = discoverClasses(*this, workers_, cache_);
  classes_ = std::move(discovered.classes);
  parsedModules_ = std::move(discovered.modules);
}

Project::~Project() = default;

const Focus* Project::focus() const {
  return cache_.focus();
}

bool Project::isInFocus(const Worker& worker) const {
  return !focus() || focus()->bearsOn(worker);
}

bool Project::isInFocus(const DurableClass& type) const {
  return !focus() || focus()->bearsOn(type);
}

Files& Project::files() const {
  return cache_.files();
}

Resolver& Project::resolver() const {
  return cache_.resolver();
}

const BindingNames& Project::bindings() const {
  return cache_.bindings();
}

void Project::readConfigs() {
  const std::vector<std::string> named{options_.config};
  const bool namesScript = config::isConfigScript(options_.config);
  const std::vector<std::string>& paths =
      options_.config.empty() || namesScript ? inventory_.wranglerConfigs : named;
  auto configs = cache_.configs(paths, options_.threads);
  for (size_t i = 0; i < paths.size(); ++i)
    if (!configs[i])
      unreadable_.push_back(files().read(paths[i]));
  const config::ScriptedConfigs scripted =
      config::readConfigScripts(resolver(), options_.config.empty() ? inventory_.scripts : named, configs);
  std::erase_if(configs, [&](const auto& it) {
    return !it || namesScript || std::ranges::count(scripted.replaced, it.get()) > 0;
  });
  configs.insert(configs.end(), scripted.configs.begin(), scripted.configs.end());

  BindingNames bindings;
  std::vector<Resolver::Alias> aliases;
  for (const auto& read : configs) {
    std::vector<const config::Environment*> judged;
    for (const config::Environment& environment : read->environments) {
      environmentNames_.insert(environment.name);
      if (options_.environment.empty() || options_.environment == environment.name)
        judged.push_back(&environment);
      for (const config::ObjectBinding& binding : environment.bindings)
        bindings.objects.insert(binding.name);
      if (const config::Value& binding = (*environment.table)["version_metadata"]["binding"])
        bindings.versions.insert(binding.text);
    }
    if (judged.empty() && !read->document.error)
      continue;
    Worker& worker = workers_.emplace_back(Worker{read, judged});
    for (const config::Value& alias : worker.config->document.root["alias"].items)
      aliases.push_back({std::string(worker.folder()), alias.key, paths::join(worker.folder(), alias.text)});
    for (const config::Environment* environment : judged)
      for (const config::HostedClass& declared : environment->classes)
        worker.hostings.push_back({&worker, environment, &declared});
  }
  cache_.configure(std::move(bindings), std::move(aliases));
}

bool Project::isNamed(std::string_view path) const {
  return path == options_.config || std::ranges::find(options_.paths, path) != options_.paths.end();
}

bool Project::isAskedAbout(std::string_view path) const {
  return path == options_.config || std::ranges::any_of(options_.paths, [&](const std::string& named) {
           return paths::isWithin(path, named);
         });
}

std::string_view Project::rootOf(std::string_view path) const {
  for (const std::string& root : options_.roots)
    if (paths::isWithin(path, root))
      return root;
  return options_.roots.front();
}

} // namespace durable
