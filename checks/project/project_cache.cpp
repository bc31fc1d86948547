#include "checks/project/project_cache.h"

#include "checks/files/cache/saved_documents.h"
#include "checks/files/parallel.h"
#include "checks/files/paths.h"
#include "checks/project/config_scripts/config_scripts.h"

namespace durable {
namespace {

std::optional<size_t> positionIn(const std::vector<std::string>& sorted, const std::string& path) {
  const auto found = std::ranges::lower_bound(sorted, path);
  return found != sorted.end() && *found == path ? std::optional<size_t>(found - sorted.begin())
                                                 : std::nullopt;
}

} // namespace

ProjectCache::ProjectCache(llvm::vfs::FileSystem& fileSystem, Lifetime lifetime,
                           std::shared_ptr<cache::Store> store)
    : lifetime_(lifetime), store_(std::move(store)), files_(fileSystem, lifetime == ManyRuns, store_.get()) {}

ProjectCache::~ProjectCache() = default;

bool ProjectCache::fileChanged(const std::string& path, std::shared_ptr<const ir::Module> parsed) {
  const std::shared_ptr<const SourceFile> before = files_.held(path);
  const bool isRelinked = files_.isRelinked(path);
  if (isRelinked) {
    lookups_.dropAll();
    layoutChanged();
  }
  if (!files_.reload(path, std::move(parsed)))
    return isRelinked;
  if (before)
    lookups_.dropReadersOf(*before);
  configs_.erase(path);
  if (const std::optional<size_t> position = positionIn(inventory_.scripts, path)) {
    const bool namedObjects = std::exchange(clues_[*position], searchForClues(files_, path)).mayNameObjects;
    // No verdict has looked at a script that named no objects.
    if (clues_[*position].mayNameObjects && !namedObjects)
      lookups_.dropVerdicts();
  }
  if (ir::isScriptPath(path) && !config::isConfigScript(path))
    return true;
  // Any config may bind any class, and settings hold thresholds. Manifests, tsconfig, ignore files and
  // settings decide which files count and what an import means.
  lookups_.dropVerdicts();
  if (!ir::isScriptPath(path) && !config::isWranglerConfigName(paths::name(path)))
    layoutChanged();
  return true;
}

void ProjectCache::shareScriptsOf(const Project& other) {
  for (const ParsedScript& script : other.parsedScripts())
    files_.share(other.files(), script.file->path());
}

void ProjectCache::layoutChanged() {
  files_.forgetWhichExist();
  lookups_.dropWorkerVerdicts();
  isInventoryCurrent_ = false;
}

const Inventory& ProjectCache::inventory(const ProjectOptions& options) {
  if (isInventoryCurrent_ && options.roots == roots_ && options.paths == named_)
    return inventory_;
  Inventory taken = takeInventory(files_, options.roots, options.paths, options.excluded, options.threads);
  std::vector<Clues> kept(taken.scripts.size());
  for (Clues& file : clues_)
    if (const std::optional<size_t> position = positionIn(taken.scripts, file.path))
      kept[*position] = std::move(file);
  if (taken.scripts != inventory_.scripts || taken.wranglerConfigs != inventory_.wranglerConfigs ||
      options.paths != named_)
    lookups_.dropVerdicts();
  inventory_ = std::move(taken);
  clues_ = std::move(kept);
  roots_ = options.roots;
  named_ = options.paths;
  isInventoryCurrent_ = true;
  // What a link brings in from outside goes by the name of the link, which is the same in any checkout.
  std::vector<std::string> spellings = roots_;
  spellings.insert(spellings.end(), named_.begin(), named_.end());
  spellings.insert(spellings.end(), inventory_.links.begin(), inventory_.links.end());
  if (files_.nameThrough(spellings))
    lookups_.dropAll();
  // Configs that are code resolve their imports before `configure` is called.
  if (!resolver_.configure(inventory_.manifests, resolver_.bundlings()))
    lookups_.dropAll();
  return inventory_;
}

std::vector<std::shared_ptr<const config::WranglerConfig>>
ProjectCache::configs(const std::vector<std::string>& paths, unsigned threads) {
  std::vector<std::shared_ptr<const config::WranglerConfig>> configs(paths.size());
  inParallel(paths.size(), threads, [&](size_t i) {
    configs[i] = configs_.get(paths[i], [&] {
      const Files::Contents& contents = files_.read(paths[i]);
      return contents.error.empty() ? cache::readWranglerConfig(store(), contents.file) : nullptr;
    });
  });
  return configs;
}

void ProjectCache::configure(BindingNames bindings, std::vector<Resolver::Bundling> bundlings,
                             const std::vector<std::string>& packagesToRead) {
  bool meansTheSame = bindings.objects == bindings_.objects && bindings.versions == bindings_.versions &&
                      bindings.remotePackages == bindings_.remotePackages;
  if (resolver_.readPackages(packagesToRead) || bundlings != resolver_.bundlings())
    meansTheSame &= resolver_.configure(inventory_.manifests, std::move(bundlings));
  if (meansTheSame)
    return;
  lookups_.dropAll();
  bindings_ = std::move(bindings);
}

const std::vector<Clues>& ProjectCache::clues(unsigned threads) {
  std::vector<size_t> missing;
  for (size_t i = 0; i < clues_.size(); ++i)
    if (clues_[i].path.empty())
      missing.push_back(i);
  inParallel(missing.size(), threads, [&](size_t i) {
    clues_[missing[i]] = searchForClues(files_, inventory_.scripts[missing[i]], store());
  });
  return clues_;
}

void ProjectCache::inParallel(size_t count, unsigned threads, const std::function<void(size_t)>& work) const {
  std::atomic<bool> isCutShort = false;
  durable::inParallel(count, threads, [&](size_t i) {
    if (cancelled_ && *cancelled_)
      isCutShort = true;
    else
      work(i);
  });
  if (isCutShort)
    throw Cancelled();
}

} // namespace durable
