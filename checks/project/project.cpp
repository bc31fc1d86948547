#include "checks/project/project.h"

#include "checks/project/discovery.h"
#include "checks/project/parallel.h"
#include "checks/project/paths.h"
#include "checks/trace/tracer.h"

namespace durable {

std::string_view Worker::folder() const {
  return paths::parent(path());
}

std::vector<const Hosting*> Worker::hostedIn(const config::Environment& environment) const {
  std::vector<const Hosting*> hosted;
  for (const Hosting& hosting : hostings)
    if (hosting.environment == &environment)
      hosted.push_back(&hosting);
  return hosted;
}

Project::Project(llvm::vfs::FileSystem& fileSystem, ProjectOptions options)
    : options_(std::move(options)), files_(std::make_unique<Files>(fileSystem)),
      inventory_(takeInventory(*files_, options_.roots, options_.paths, options_.excluded)),
      resolver_(std::make_unique<Resolver>(*files_, inventory_.manifests)),
      bindings_(std::make_unique<BindingNames>()) {
  readConfigs();
  std::vector<Clues> clues(inventory_.scripts.size());
  inParallel(clues.size(), options_.threads,
             [&](size_t i) { clues[i] = searchForClues(*files_, inventory_.scripts[i]); });
  for (const Clues& file : clues) {
    if (!file.error.empty())
      inventory_.unreadable.push_back(files_->read(file.path));
    if (file.hasSuppressions)
      scriptsWithSuppressions_.push_back(file.path);
  }
  classes_ = discoverClasses(*this, workers_, clues);
  parsedModules_ = files_->modules();
}

Project::~Project() = default;

void Project::readConfigs() {
  const std::vector<std::string> paths =
      options_.config.empty() ? inventory_.wranglerConfigs : std::vector{options_.config};
  std::vector<std::unique_ptr<config::WranglerConfig>> configs(paths.size());
  inParallel(paths.size(), options_.threads, [&](size_t i) {
    if (const Files::Contents& contents = files_->read(paths[i]); contents.error.empty())
      configs[i] = config::readWranglerConfig(contents.file);
  });
  for (size_t i = 0; i < paths.size(); ++i) {
    if (!configs[i]) {
      inventory_.unreadable.push_back(files_->read(paths[i]));
      continue;
    }
    std::vector<const config::Environment*> judged;
    for (const config::Environment& environment : configs[i]->environments) {
      environmentNames_.insert(environment.name);
      if (options_.environment.empty() || options_.environment == environment.name)
        judged.push_back(&environment);
      for (const config::ObjectBinding& binding : environment.bindings)
        bindings_->objects.insert(binding.name);
      if (const config::Value& binding = (*environment.table)["version_metadata"]["binding"])
        bindings_->versions.insert(binding.text);
    }
    if (judged.empty() && !configs[i]->document.error)
      continue;
    Worker& worker = workers_.emplace_back(Worker{std::move(configs[i]), judged});
    for (const config::Value& alias : worker.config->document.root["alias"].items)
      resolver_->addAlias(std::string(worker.folder()), alias.key, alias.text);
    for (const config::Environment* environment : judged)
      for (const config::HostedClass& declared : environment->classes)
        worker.hostings.push_back({&worker, environment, &declared});
  }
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
