#include "tools/cli/changes.h"

#include "checks/project/paths.h"
#include "parsers/text.h"
#include "rules/rules.h"
#include "tools/output/terminal.h"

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
         path.ends_with(".toml") || path.ends_with("/.gitignore");
}

} // namespace

Changes::Changes(const ChangeOptions& options, bool willFix, const Host& host)
    : outer_(host), repository_(host.workingFolder), isStaged_(options.staged), willFix_(willFix),
      base_(options.since ? repository_.mergeBase(*options.since, "HEAD") : repository_.findCommit("HEAD")),
      changed_(pathsIn(isStaged_ ? repository_.stagedChanges(base_) : repository_.changesOnDisk(*base_),
                       repository_.root())) {
  if (isStaged_ && willFix)
    unstaged_ = pathsIn(repository_.unstagedChanges(), repository_.root());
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
    if (isStaged_)
      index_ = willFix_ ? repository_.indexForEditing() : repository_.index();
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
    std::string path = paths::join(repository_.folder(), given);
    // Git spells the root without links, but the user may not.
    if (!paths::isWithin(path, repository_.root()))
      path = std::filesystem::weakly_canonical(path).string();
    if (!paths::isWithin(path, repository_.root()))
      throw UsageError(concat(ticked(given), " is outside the repository ", ticked(repository_.root())));
    if (judged.exists(path))
      kept.push_back(path);
    else if (!disk.exists(path) && !changed_.contains(path))
      throw UsageError(concat(ticked(given), " does not exist"));
  }
  request.paths = std::move(kept);
  return request.paths.empty() ? std::nullopt : std::optional(std::move(request));
}

bool Changes::touches(const Finding& finding) const {
  const auto isChanged = [&](const auto& part) { return changed_.contains(part.at.file->path()); };
  return isChanged(finding) || std::ranges::any_of(finding.evidence, isChanged);
}

std::map<std::string, Severity> Changes::findingsBefore(Request request) const {
  std::map<std::string, Severity> before;
  if (!base_)
    return before;
  const auto files = repository_.commit(*base_);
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
void Changes::filter(const Analysis& analysis, Report& report) const {
  if (std::ranges::all_of(report.findings, [&](const Finding& it) { return touches(it); }))
    return;
  const std::map<std::string, Severity> before = findingsBefore(analysis.request());
  std::erase_if(report.findings, [&](const Finding& finding) {
    const auto earlier = before.find(finding.fingerprint);
    return !touches(finding) && earlier != before.end() && earlier->second >= finding.severity;
  });
}

std::set<std::string> Changes::withholdFixes(Report& report) const {
  std::set<std::string> spared;
  for (Finding& finding : report.findings)
    std::erase_if(finding.fixes, [&](const Fix& fix) {
      const auto edit = std::ranges::find_if(
          fix.edits, [&](const Edit& it) { return unstaged_.contains(it.at.file->path()); });
      if (edit != fix.edits.end())
        spared.insert(edit->at.file->path());
      return edit != fix.edits.end();
    });
  return spared;
}

} // namespace durable::cli
