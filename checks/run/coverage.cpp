#include "checks/run/coverage.h"

#include "checks/files/imports.h"
#include "checks/files/paths.h"
#include "checks/project/main_script.h"
#include "parsers/text.h"

#include <algorithm>
#include <iterator>

namespace durable {
namespace {

/// The submodule that would hold the path if it were checked out. Empty if there is none.
std::string emptySubmoduleAround(const Project& project, const std::string& path) {
  const std::string_view root = project.rootOf(path);
  std::string folder = path;
  while (paths::isWithin(folder, root) && !project.files().exists(folder))
    folder.resize(paths::parent(folder).size());
  if (folder == path || project.files().exists(paths::join(folder, ".git")))
    return "";
  const Files::Contents listing = project.files().peek(paths::join(root, ".gitmodules"));
  const std::string setting = concat("path = ", paths::relative(folder, root));
  return std::ranges::count(split(listing.file->text(), '\n'), setting) > 0 ? folder : "";
}

} // namespace

bool Coverage::includes(const std::string& path) const {
  const auto isIt = [&](const ParsedScript& it) { return it.file->path() == path; };
  return !project_.files().exists(path) || (!isExcluded(project_.options().excluded, path) &&
                                            (std::ranges::binary_search(project_.scripts(), path) ||
                                             std::ranges::binary_search(project_.wranglerConfigs(), path) ||
                                             std::ranges::any_of(project_.parsedScripts(), isIt)));
}

const std::string& Coverage::obstacleTo(const std::string& path) {
  if (answers_.empty())
    findObstacles();
  const auto [answer, isNew] = answers_.try_emplace(path);
  if (isNew)
    answer->second = search(path);
  return answer->second;
}

void Coverage::findObstacles() {
  for (const Files::Contents& unreadable : project_.unreadable())
    obstacles_.insert(unreadable.file->path());
  for (const ParsedScript& script : project_.parsedScripts())
    if (script.faulty)
      obstacles_.insert(script.file->path());
  for (const auto& type : project_.classes())
    if (!type->exceededLimit().empty() || type->outline().hasGaps)
      obstacles_.insert(type->location().file->path());
  for (const Worker& worker : project_.workers())
    if (worker.config->document.error)
      obstacles_.insert(worker.path());

  for (const std::string& obstacle : obstacles_) {
    std::vector<std::string> starts{obstacle};
    if (config::isWranglerConfigName(paths::name(obstacle)))
      std::ranges::copy_if(project_.scripts(), std::back_inserter(starts), [&](const std::string& it) {
        return paths::isWithin(it, paths::parent(obstacle));
      });
    const auto isIt = [&](const SourceFile* file) { return file->path() == obstacle; };
    for (const auto& type : project_.classes())
      if (std::ranges::any_of(type->files(), isIt))
        starts.push_back(type->location().file->path());
    for (const std::string& script : withImports(project_.resolver(), std::move(starts)))
      behind_.try_emplace(script, obstacle);
  }
}

std::string Coverage::search(const std::string& path) const {
  for (const std::string& obstacle : obstacles_)
    if (paths::isWithin(path, obstacle))
      return obstacle;
  if (!project_.files().exists(path))
    return emptySubmoduleAround(project_, path);
  if (const auto found = behind_.find(path); found != behind_.end())
    return found->second;
  // A file that is too broken to show a class is never parsed.
  if (ir::isScriptPath(path) && !project_.files().module(path).problems.empty())
    return path;
  if (obstacles_.empty())
    return "";
  std::vector<std::string> starts{path};
  for (const Worker& worker : project_.workers())
    for (const config::Environment* environment : worker.environments)
      if (std::string main = worker.path() == path ? mainScriptOf(project_, worker, *environment) : "";
          !main.empty())
        starts.push_back(std::move(main));
  for (const std::string& script : withImports(project_.resolver(), std::move(starts)))
    if (obstacles_.contains(script))
      return script;
  return "";
}

} // namespace durable
