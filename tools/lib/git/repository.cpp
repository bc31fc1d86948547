#include "tools/lib/git/repository.h"

#include "checks/files/paths.h"
#include "checks/report/finding.h"
#include "parsers/text.h"
#include "tools/lib/git/process.h"

#include <cstdlib>
#include <filesystem>
#include <map>

namespace durable::git {
namespace {

std::string outputOf(Process& process, std::string_view command) {
  Process::Outcome outcome = process.finish();
  if (!outcome.succeeded)
    throw UsageError(concat("`git ", command, "` failed (", outcome.complaint, ")"));
  return std::move(outcome.output);
}

} // namespace

Repository::Repository(const std::string& folder, int waitSeconds) : waitSeconds_(waitSeconds) {
  // The hooks of a linked worktree get GIT_DIR alone, which makes git take any folder for the root.
  const Process::Outcome outcome = Process(folder, {"rev-parse", "--show-toplevel", "--show-prefix"},
                                           std::getenv("GIT_WORK_TREE") ? "" : "GIT_DIR")
                                       .finish();
  const std::vector<std::string> lines = recordsIn(outcome.output, '\n');
  if (!outcome.succeeded || lines.size() != 2)
    throw UsageError(
        concat(ticked(folder), " is not in a checkout that git can read (", outcome.complaint, ")"));
  root_ = lines[0];
  folder_ = paths::join(root_, lines[1] + ".");
}

std::string Repository::run(std::vector<std::string> arguments) const {
  const std::string command = arguments.at(0);
  Process process(root_, std::move(arguments));
  process.giveUpAfter(waitSeconds_);
  return outputOf(process, command);
}

std::optional<std::string> Repository::findCommit(const std::string& name) const {
  const Process::Outcome outcome =
      Process(root_, {"rev-parse", "--verify", "--quiet", "--end-of-options", name + "^{commit}"}).finish();
  return outcome.succeeded ? std::optional(std::string(trim(outcome.output))) : std::nullopt;
}

std::string Repository::requireCommit(const std::string& name) const {
  if (const std::optional<std::string> id = findCommit(name))
    return *id;
  throw UsageError(concat(ticked(name), " is not a commit in this repository; it may need fetching"));
}

std::string Repository::mergeBase(const std::string& one, const std::string& other) const {
  const Process::Outcome outcome =
      Process(root_, {"merge-base", requireCommit(one), requireCommit(other)}).finish();
  if (!outcome.succeeded)
    throw UsageError(concat(ticked(one), " and ", ticked(other),
                            " have no commit in common; in a shallow clone, run `git fetch --unshallow`"));
  return std::string(trim(outcome.output));
}

std::string Repository::spell(const std::string& given) const {
  std::string path = paths::join(folder_, given);
  if (!paths::isWithin(path, root_))
    path = std::filesystem::weakly_canonical(path).string();
  if (!paths::isWithin(path, root_))
    throw UsageError(concat(ticked(given), " is outside the repository ", ticked(root_)));
  return path;
}

std::vector<TreeEntry> Repository::indexEntries(bool isExact) const {
  using Words = std::vector<std::string>;
  Process comparison(
      root_, isExact ? Words{"status", "--porcelain", "-z", "-uno", "--no-renames", "--ignore-submodules"}
                     : Words{"diff-files", "--name-status", "-z", "--ignore-submodules"});
  const std::vector<std::string> listing = recordsIn(run({"ls-files", "--stage", "-v", "-z"}));
  const std::vector<std::string> unstaged =
      recordsIn(outputOf(comparison, isExact ? "status" : "diff-files"));
  std::map<std::string_view, std::string_view> kinds;
  for (size_t i = 0; !isExact && i + 1 < unstaged.size(); i += 2)
    kinds[unstaged[i + 1]] = unstaged[i];
  for (const std::string_view record : unstaged)
    if (isExact && record.at(1) != ' ') // XY PATH
      kinds[record.substr(3)] = record.substr(1, 1);

  std::vector<TreeEntry> entries;
  entries.reserve(listing.size());
  for (const std::string& record : listing) {
    const auto [fields, path] = fieldsAndPath(record); // TAG MODE ID STAGE
    if (fields.at(3) != "0")
      throw UsageError(concat(ticked(path), " has a merge conflict; resolve it and `git add` it first"));
    const auto kind = kinds.find(path);
    // `git add --intent-to-add` lists a file that will not be committed. A tag other than H marks one that
    // git has been told not to compare with the disk.
    if (kind == kinds.end() || kind->second != "A")
      entries.push_back({std::string(fields[1]), std::string(fields[2]), std::string(path),
                         kind == kinds.end() && fields[0] == "H"});
  }
  return entries;
}

std::shared_ptr<llvm::vfs::FileSystem> Repository::commit(const std::string& name, Outside outside) const {
  return snapshotOf(root_, entriesIn(run({"ls-tree", "-r", "-z", requireCommit(name)})), outside);
}

Difference Repository::diff(std::vector<std::string> sides) const {
  // Without the last option, `ignore = all` in .gitmodules would hide a bump.
  sides.insert(sides.begin(),
               {"diff", "--raw", "--no-abbrev", "-z", "--find-renames", "--ignore-submodules=dirty"});
  sides.emplace_back("--");
  const std::vector<std::string> records = recordsIn(run(std::move(sides)));
  Difference difference;
  for (size_t i = 0; i < records.size(); ++i) {
    const std::vector<std::string_view> fields = split(records[i], ' '); // :MODE MODE ID ID KIND
    const char kind = fields.at(4).at(0);
    const std::string& before = records.at(++i);
    const std::string& after = kind == 'R' ? records.at(++i) : before;
    difference.changes.push_back({kind == 'D' ? "" : after, kind == 'A' ? "" : before});
    const TreeEntry was{std::string(fields[0].substr(1)), std::string(fields[2]), before};
    const TreeEntry is{std::string(fields[1]), std::string(fields[3]), after};
    if (kind != 'A')
      difference.before.push_back(was);
    for (const TreeEntry& end : {was, is})
      // What is on disk has no id.
      if (is.isSubmodule() && end.isSubmodule() && end.objectId.find_first_not_of('0') != std::string::npos &&
          !submoduleEntries(paths::join(root_, end.path), end.objectId))
        difference.remarks.push_back(concat("the submodule ", ticked(end.path), " was not analysed at ",
                                            end.objectId, ", which this checkout lacks; check the submodule ",
                                            "out, with its history"));
  }
  return difference;
}

ChangedFiles Repository::filesIn(const Difference& difference) const {
  ChangedFiles files;
  for (const auto& [path, oldPath] : difference.changes)
    files[paths::join(root_, path.empty() ? oldPath : path)].oldPath =
        paths::join(root_, oldPath.empty() ? path : oldPath);
  return files;
}

Difference Repository::changesBetween(const std::string& base, const std::string& head) const {
  return diff({requireCommit(base), requireCommit(head)});
}

Difference Repository::stagedChanges(const std::optional<std::string>& base) const {
  return base ? diff({"--cached", *base}) : diff({"--cached"});
}

Difference Repository::changesOnDisk(const std::string& base) const {
  Difference difference = diff({requireCommit(base)});
  for (std::string& path : recordsIn(run({"ls-files", "--others", "--exclude-standard", "-z"})))
    difference.changes.push_back({std::move(path), ""});
  return difference;
}

} // namespace durable::git
