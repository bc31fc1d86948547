#include "checks/project/scope.h"

#include "checks/files/imports.h"
#include "checks/files/paths.h"
#include "checks/project/main_script.h"

#include <algorithm>
#include <map>
#include <set>

namespace durable {
namespace {

/// What the judged Workers of one folder look for in it.
struct FolderClaim {
  bool isJudged = false;
  bool lacksEntryPoint = false;
  std::set<std::string_view> classNames;
};
using FolderClaims = std::map<std::string_view, FolderClaim>;

/// That of the nearest folder with a config, if there is one.
const FolderClaim* claimOn(std::string_view path, const FolderClaims& claims) {
  for (std::string_view folder = paths::parent(path); !folder.empty(); folder = paths::parent(folder))
    if (const auto found = claims.find(folder); found != claims.end())
      return &found->second;
  return nullptr;
}

} // namespace

std::set<std::string> scriptsOfWorkers(const Project& project, const std::vector<Clues>& clues) {
  FolderClaims claims;
  for (const std::string& config : project.wranglerConfigs())
    claims.try_emplace(paths::parent(config));
  std::vector<std::string> entryPoints;
  for (const Worker& worker : project.workers()) {
    FolderClaim& claim = claims[worker.folder()];
    claim.isJudged = true;
    claim.lacksEntryPoint |= worker.environments.empty();
    for (const Hosting& hosting : worker.hostings)
      claim.classNames.insert(hosting.declared->name);
    for (const config::Environment* environment : worker.environments) {
      std::string main = mainScriptOf(project, worker, *environment);
      claim.lacksEntryPoint |= main.empty();
      if (!main.empty())
        entryPoints.push_back(std::move(main));
    }
  }

  std::set<std::string> scripts = withImports(project.resolver(), std::move(entryPoints));
  std::erase_if(scripts, [&](const std::string& path) {
    const FolderClaim* claim = claimOn(path, claims);
    return claim && !claim->isJudged;
  });
  for (const Clues& file : clues) {
    const FolderClaim* claim = claimOn(file.path, claims);
    const auto isHosted = [&](const std::string& name) { return claim->classNames.contains(name); };
    if (claim && (claim->lacksEntryPoint || std::ranges::any_of(file.declared, isHosted)))
      scripts.insert(file.path);
  }
  return scripts;
}

} // namespace durable
