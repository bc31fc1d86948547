#include "checks/project/project.h"

#include "checks/files/cache/inputs.h"
#include "checks/files/paths.h"
#include "checks/project/config_scripts/config_scripts.h"
#include "checks/project/discovery.h"
#include "checks/project/saved_answers.h"
#include "checks/project/scope.h"

namespace durable {
namespace {

/// In the order in which Wrangler looks for them: `findWranglerConfig` in its source.
constexpr std::array<std::string_view, 3> defaultConfigNames{"wrangler.json", "wrangler.jsonc",
                                                             "wrangler.toml"};

/// The one of the sorted paths that Wrangler reads in place of this config. Empty if there is none.
std::string configPreferredTo(const std::string& path, const std::vector<std::string>& all) {
  const auto* own = std::ranges::find(defaultConfigNames, paths::name(path));
  for (const auto* name = defaultConfigNames.begin(); own != defaultConfigNames.end() && name != own; ++name)
    if (std::string other = paths::join(paths::parent(path), *name); std::ranges::binary_search(all, other))
      return other;
  return "";
}

/// `alias` holds only at the top level, and environments inherit `tsconfig`.
Resolver::Bundling bundlingOf(const Worker& worker) {
  const config::Value& root = worker.config->document.root;
  Resolver::Bundling bundling{std::string(worker.folder())};
  for (const config::Value& alias : root["alias"].items)
    if (!alias.text.empty())
      bundling.aliases[alias.key] = alias.text;
  for (const config::Environment* environment : worker.environments) {
    const config::Value& own = (*environment->table)["tsconfig"];
    if (const std::string& path = (own ? own : root["tsconfig"]).text; !path.empty())
      bundling.tsconfigs.push_back(paths::join(worker.folder(), path));
  }
  return bundling;
}

} // namespace

Project::Project(ProjectOptions options)
    : options_(std::move(options)), cache_(*options_.cache), inventory_(cache_.inventory(options_)),
      unreadable_(inventory_.unreadable), askedAbout_(options_.paths) {
  for (const std::string& link : inventory_.links)
    if (const std::string& target = files().canonical(link);
        isAskedAbout(link) && !isAskedAbout(target) && !paths::isWithin(link, target))
      askedAbout_.push_back(target);
  readConfigs();
  bindingIndex_ = BindingIndex(workers_);
  const std::vector<Clues>& clues = cache_.clues(options_.threads);
  if (!options_.config.empty() || !options_.environment.empty())
    scope_ = scriptsOfWorkers(*this, clues);
  for (const Clues& file : clues) {
    if (!file.error.empty() && isInScope(file.path))
      unreadable_.push_back(files().read(files().canonical(file.path)));
    if (file.hasSuppressions && isInScope(file.path))
      scriptsWithSuppressions_.push_back(files().canonical(file.path));
    if (file.mayNameObjects)
      scriptsThatNameObjects_.push_back(file.path);
  }
  if (cache_.store())
    savedAnswers_ = std::make_unique<SavedAnswers>(*cache_.store(), *this);
  Discovered discovered = discoverClasses(*this, workers_, cache_);
  classes_ = std::move(discovered.classes);
  handlers_ = std::move(discovered.handlers);
  parsedScripts_ = std::move(discovered.scripts);
}

Project::~Project() = default;

/// An answer about one class that looks at the others cannot be saved.
const std::vector<std::shared_ptr<DurableClass>>& Project::classes() const {
  const cache::Asked asked(cache::Input::Other, "");
  return classes_;
}

const std::vector<std::shared_ptr<DurableClass>>& Project::handlers() const {
  const cache::Asked asked(cache::Input::Other, "");
  return handlers_;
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

/// Drops a config that Wrangler passes over for another, and one that is only a second name of its neighbour.
void Project::dropUnreadConfigs(Configs& configs) {
  std::erase_if(configs, [&](const auto& it) {
    const std::string& path = it->file->path();
    std::string preferred = configPreferredTo(path, inventory_.wranglerConfigs);
    if (preferred.empty())
      return false;
    if (files().realPath(preferred) != files().realPath(path))
      ignoredConfigs_.push_back({path, std::move(preferred)});
    return true;
  });
  std::set<std::string> read;
  for (const auto& it : configs)
    read.insert(it->file->path());
  std::erase_if(configs, [&](const auto& it) {
    const std::string& path = it->file->path();
    if (!std::ranges::binary_search(inventory_.links, path))
      return false;
    const std::string target = files().canonical(files().realPath(path));
    return target != path && paths::parent(target) == paths::parent(path) && read.contains(target);
  });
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
  if (options_.config.empty())
    dropUnreadConfigs(configs);
  configs.insert(configs.end(), scripted.configs.begin(), scripted.configs.end());

  BindingNames bindings{.remotePackages = options_.remotePackages};
  std::vector<Resolver::Bundling> bundlings;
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
    bundlings.push_back(bundlingOf(worker));
    for (const config::Environment* environment : judged)
      for (const config::HostedClass& declared : environment->classes)
        worker.hostings.push_back({&worker, environment, &declared});
  }
  if (!options_.environment.empty())
    std::erase_if(ignoredConfigs_, [&](const IgnoredConfig& it) {
      return std::ranges::count(workers_, it.preferred, &Worker::path) == 0;
    });
  cache_.configure(std::move(bindings), std::move(bundlings), options_.packagesToRead);
}

bool Project::isNamed(std::string_view path) const {
  return path == options_.config || std::ranges::find(options_.paths, path) != options_.paths.end();
}

bool Project::isAskedAbout(std::string_view path) const {
  return path == options_.config || std::ranges::any_of(askedAbout_, [&](const std::string& named) {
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
