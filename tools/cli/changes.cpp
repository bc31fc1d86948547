#include "tools/cli/changes.h"

#include "checks/project/config_scripts/config_scripts.h"
#include "checks/files/package_version.h"
#include "checks/files/paths.h"
#include "checks/project/project_cache.h"
#include "parsers/text.h"
#include "rules/rules.h"
#include "tools/lib/output/terminal.h"

#include <filesystem>

namespace durable::cli {
namespace {

std::set<std::string> pathsIn(const std::vector<git::Change>& changes, std::string_view root) {
  std::set<std::string> all;
  for (const git::Change& change : changes)
    for (const std::string& path : {change.path, change.oldPath})
      if (!path.empty())
        all.insert(paths::join(root, path));
  return all;
}

/// Any JSON file may be a baseline, or something that a tsconfig extends.
bool mayBeRead(std::string_view path) {
  return ir::isScriptPath(path) || path.ends_with(".json") || path.ends_with(".jsonc") ||
         path.ends_with(".toml") || path.ends_with("/.gitignore") || isCatalogFileName(paths::name(path));
}

} // namespace

Changes::Changes(const ChangeOptions& options, bool willFix, const Host& host)
    : outer_(host), repository_(host.workingFolder), isStaged_(options.staged), willFix_(willFix),
      base_(options.since ? repository_.mergeBase(*options.since, "HEAD") : repository_.findCommit("HEAD")),
      difference_(isStaged_ ? repository_.stagedChanges(base_) : repository_.changesOnDisk(*base_)),
      changed_(pathsIn(difference_.changes, repository_.root())) {}

std::string Changes::absolute(std::string_view path) const {
  return paths::join(repository_.root(), path);
}

bool Changes::canAffect(const Request& request) const {
  const Files disk(outer_.fileSystem);
  // A changed folder is a submodule or a link.
  return changed_.contains(paths::join(repository_.folder(), request.config)) ||
         std::ranges::any_of(changed_,
                             [&](const std::string& it) { return mayBeRead(it) || disk.isFolder(it); });
}

Host& Changes::host() {
  if (!host_) {
    if (isStaged_) {
      indexEntries_ = repository_.indexEntries(willFix_);
      // What was just staged may differ from the disk by a filter. But fixes must see their own edits.
      const std::set<std::string> staged = pathsIn(difference_.changes, "");
      for (git::TreeEntry& entry : indexEntries_)
        entry.isOnDisk &= willFix_ || !staged.contains(entry.path);
      index_ = git::snapshotOf(repository_.root(), indexEntries_);
    }
    host_.emplace(Host{index_ ? *index_ : outer_.fileSystem, repository_.folder(), outer_.out, outer_.err,
                       outer_.useColour, outer_.exitsAfterwards});
  }
  return *host_;
}

std::optional<Request> Changes::narrow(Request request) {
  const Files disk(outer_.fileSystem);
  const Files judged(host().fileSystem);
  std::vector<std::string> kept;
  for (const std::string& given : request.paths.empty() ? std::vector<std::string>{"."} : request.paths) {
    const std::string path = repository_.spell(given);
    if (judged.exists(path))
      kept.push_back(path);
    else if (!disk.exists(path) && !changed_.contains(path))
      throw UsageError(concat(ticked(given), " does not exist"));
  }
  if (kept.empty())
    return std::nullopt;
  request.paths = std::move(kept);
  if ((scripts_ = scriptChange())) {
    cache_ = std::make_shared<ProjectCache>(*index_, ProjectCache::OneRun);
    keepUntilExit(cache_, outer_);
    cache_->limitTo(*scripts_);
    request.cache = cache_.get();
  }
  return request;
}

/// Nothing if the change may reach further than imports and bindings show.
std::optional<ScriptChange> Changes::scriptChange() const {
  if (!isStaged_ || willFix_)
    return std::nullopt;
  const auto earlier = git::snapshotOf(repository_.root(), difference_.before);
  const Files before(*earlier);
  const Files after(*index_);
  ScriptChange change;
  for (const std::string& path : changed_) {
    if (!mayBeRead(path) && !after.isFolder(path))
      continue;
    if (!ir::isScriptPath(path) || config::isConfigScript(path) || !after.exists(path))
      return std::nullopt;
    change.paths.insert(path);
    change.text += concat(before.peek(path).file->text(), "\n", after.peek(path).file->text(), "\n");
  }
  for (const git::TreeEntry& entry : indexEntries_) {
    std::error_code ignored;
    const std::string target =
        entry.isLink() ? std::filesystem::canonical(absolute(entry.path), ignored) : "";
    if (!target.empty() && std::ranges::any_of(change.paths, [&](const std::string& path) {
          return paths::isWithin(path, target);
        }))
      return std::nullopt;
  }
  // The classes that would keep such a result are not found by following calls from the changed one.
  return containsName(change.text, "RpcTarget") ? std::nullopt : std::optional(std::move(change));
}

bool Changes::touches(const Finding& finding) const {
  const auto isChanged = [&](const auto& part) { return changed_.contains(part.at.file->path()); };
  return isChanged(finding) || std::ranges::any_of(finding.evidence, isChanged);
}

/// A class that was judged without a look at the change was judged the same before it, unless a changed
/// script used to name its objects: their number bears on a finding with a cost.
bool Changes::isCertainlyOld(const Finding& finding) const {
  if (!scripts_ || (finding.cost && mayNameObjects(scripts_->text)))
    return false;
  return std::ranges::any_of(finding.causes, [&](const DurableClass* type) {
    return !type->hostings.empty() && !cache_->lookups().of(*type).hasRead(scripts_->paths);
  });
}

std::map<std::string, Severity> Changes::findingsBefore(const Analysis& after) const {
  std::map<std::string, Severity> before;
  if (!base_)
    return before;
  std::vector<git::TreeEntry> entries = difference_.before;
  std::ranges::copy_if(indexEntries_, std::back_inserter(entries),
                       [&](const git::TreeEntry& it) { return !changed_.contains(absolute(it.path)); });
  const auto files =
      isStaged_ && !willFix_ ? git::snapshotOf(repository_.root(), entries) : repository_.commit(*base_);
  Request request = after.request();
  ProjectCache cache(*files, ProjectCache::OneRun);
  request.cache = &cache;
  // Most files are the same, and need no second parse. `after` owns these, and outlives the cache.
  for (const ir::Module* module : after.project().parsedModules())
    cache.fileChanged(module->file->path(), {std::shared_ptr<void>(), module});
  if (scripts_) {
    // The same classes, also if they depend on the change only through an import that it adds.
    ScriptChange change = *scripts_;
    for (const DurableClass* type : after.classes())
      change.paths.insert(type->location().file->path());
    cache.limitTo(std::move(change));
  }
  std::erase_if(request.paths, [&](const std::string& path) { return !Files(*files).exists(path); });
  if (request.paths.empty())
    return before;
  try {
    const Analysis analysis(*files, std::move(request), rules::all());
    for (const Finding& finding : analysis.check().findings)
      before.emplace(finding.fingerprint, finding.severity);
  } catch (const UsageError& error) {
    outer_.err << "durable-tidy: every finding counts as new, because the earlier commit cannot be analysed: "
               << output::printable(error.what()) << "\n";
  }
  return before;
}

/// Deleting a watchdog leaves no evidence in the changed file. Only the earlier commit shows that it did
/// harm.
void Changes::filter(const Analysis& analysis, Severity least, Report& report) const {
  std::erase_if(report.findings, [&](const Finding& it) {
    return !touches(it) && (it.severity < least || isCertainlyOld(it));
  });
  if (std::ranges::all_of(report.findings, [&](const Finding& it) { return touches(it); }))
    return;
  const std::map<std::string, Severity> before = findingsBefore(analysis);
  std::erase_if(report.findings, [&](const Finding& finding) {
    const auto earlier = before.find(finding.fingerprint);
    return !touches(finding) && earlier != before.end() && earlier->second >= finding.severity;
  });
}

std::set<std::string> Changes::unstagedFiles() const {
  std::set<std::string> unstaged;
  for (const git::TreeEntry& entry : indexEntries_)
    if (willFix_ && !entry.isOnDisk)
      unstaged.insert(absolute(entry.path));
  return unstaged;
}

} // namespace durable::cli
