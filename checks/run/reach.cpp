#include "checks/run/reach.h"

#include "checks/files/paths.h"
#include "checks/platform/compatibility.h"
#include "checks/platform/flags.h"
#include "checks/project/deploys/deploy.h"

#include <algorithm>
#include <set>
#include <tuple>

namespace durable {
namespace {

using config::Environment;

/// Compares what is meant, not how it is written. A member named `except` does not count.
bool isSame(const config::Value& one, const config::Value& other, std::string_view except = {}) {
  if (std::tie(one.type, one.boolean, one.number, one.text) !=
      std::tie(other.type, other.boolean, other.number, other.text))
    return false;
  if (!one.is(config::Value::Type::Object))
    return std::ranges::equal(one.items, other.items,
                              [](const config::Value& a, const config::Value& b) { return isSame(a, b); });
  return std::ranges::all_of(one.items,
                             [&](const config::Value& it) {
                               return it.key == except || isSame(one[it.key], other[it.key]);
                             }) &&
         std::ranges::all_of(other.items,
                             [&](const config::Value& it) { return it.key == except || one[it.key]; });
}

/// Null if the config did not change, is new, or if there is no base.
const config::WranglerConfig* earlierConfig(const Revisions& change, const Worker& worker) {
  const Worker* earlier = change.base && change.files.contains(worker.path())
                              ? earlierWorkerOf(worker, *change.base, change.head.project(), change.files)
                              : nullptr;
  return earlier ? earlier->config.get() : nullptr;
}

const Environment* counterpart(const config::WranglerConfig* earlier, const Environment& environment) {
  if (!earlier)
    return nullptr;
  const auto found = std::ranges::find(earlier->environments, environment.name, &Environment::name);
  return found == earlier->environments.end() ? nullptr : &*found;
}

/// A named environment inherits from the top level.
bool hasChangedConfig(const Revisions& change, const Worker& worker, const Environment& environment) {
  if (!change.files.contains(worker.path()))
    return false;
  const config::WranglerConfig* earlier = earlierConfig(change, worker);
  const Environment* before = counterpart(earlier, environment);
  return !before || !isSame(earlier->document.root, worker.config->document.root, "env") ||
         !isSame(*before->table, *environment.table, "env");
}

bool hostsChangedClass(const Revisions& change, const Worker& worker, const Environment& environment) {
  return std::ranges::any_of(worker.hostedIn(environment), [&](const Hosting* hosting) {
    return hosting->type && std::ranges::any_of(hosting->type->modules(), [&](const ir::Module* module) {
             return change.files.contains(module->file->path());
           });
  });
}

/// A script belongs to the configs in the nearest folder above it that has any.
std::set<std::string_view> foldersWithChangedScripts(const Revisions& change) {
  const Project& project = change.head.project();
  std::set<std::string_view> all;
  for (const Worker& worker : project.workers())
    all.insert(worker.folder());
  std::set<std::string_view> changed;
  for (const std::string& script : project.scripts()) {
    if (!change.files.contains(script))
      continue;
    std::string_view folder = paths::parent(script);
    while (!folder.empty() && !all.contains(folder))
      folder = paths::parent(folder);
    changed.insert(folder);
  }
  return changed;
}

std::vector<std::string> flagsBetween(const DateMove& move, const Environment& environment) {
  std::vector<std::string_view> listed;
  for (const config::Value& flag : environment.flags->items)
    listed.emplace_back(flag.text);
  std::vector<std::string> names;
  for (const CompatibilityFlag& flag :
       flagsTurningOn(std::min(move.from, move.to), std::max(move.from, move.to), listed))
    names.emplace_back(flag.name);
  return names;
}

} // namespace

std::vector<ReachedWorker> workersReachedBy(const Revisions& change) {
  const std::set<std::string_view> folders = foldersWithChangedScripts(change);
  std::vector<ReachedWorker> all;
  for (const Worker* worker : change.head.workers()) {
    ReachedWorker reach{worker};
    for (const Environment* environment : worker->environments)
      if (folders.contains(worker->folder()) || hasChangedConfig(change, *worker, *environment) ||
          hostsChangedClass(change, *worker, *environment))
        reach.environments.push_back(environment);
    if (!reach.environments.empty())
      all.push_back(std::move(reach));
  }
  return all;
}

std::vector<DateMove> dateMovesOf(const Revisions& change) {
  std::vector<DateMove> moves;
  for (const Worker* worker : change.head.workers())
    for (const Environment* environment : worker->environments) {
      const Environment* before = counterpart(earlierConfig(change, *worker), *environment);
      if (!before)
        continue;
      DateMove move{worker, {}, before->date->text, environment->date->text};
      if (move.from == move.to || !compatibility::isDate(move.to) ||
          (*before->date && !compatibility::isDate(move.from)))
        continue;
      move.flags = flagsBetween(move, *environment);
      const auto same = std::ranges::find_if(moves, [&](const DateMove& it) {
        return std::tie(it.worker, it.from, it.to, it.flags) ==
               std::tie(move.worker, move.from, move.to, move.flags);
      });
      (same == moves.end() ? moves.emplace_back(move) : *same)
          .environments.push_back(environmentName(*environment));
    }
  return moves;
}

} // namespace durable
