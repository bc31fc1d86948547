#include "tools/git/repository.h"

#include "checks/project/paths.h"
#include "checks/report/finding.h"
#include "parsers/text.h"
#include "tools/git/process.h"

#include <cstdlib>
#include <set>

namespace durable::git {
namespace {

/// Unlike `split`, it keeps the spaces that a file's name may begin or end with.
std::vector<std::string> recordsIn(std::string_view output, char terminator = '\0') {
  std::vector<std::string> records;
  for (size_t end = output.find(terminator); end != std::string_view::npos; end = output.find(terminator)) {
    records.emplace_back(output.substr(0, end));
    output.remove_prefix(end + 1);
  }
  return records;
}

/// Splits "A B C<tab>PATH".
std::pair<std::vector<std::string>, std::string> fieldsAndPath(std::string_view record) {
  const size_t tab = record.find('\t');
  const std::vector<std::string_view> fields = split(record.substr(0, tab), ' ');
  return {{fields.begin(), fields.end()}, std::string(record.substr(tab + 1))};
}

} // namespace

Repository::Repository(const std::string& folder) {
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
  const std::string command = "git " + arguments.at(0);
  Process::Outcome outcome = Process(root_, std::move(arguments)).finish();
  if (!outcome.succeeded)
    throw UsageError(concat(ticked(command), " failed (", outcome.complaint, ")"));
  return std::move(outcome.output);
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

std::vector<TreeEntry> Repository::indexEntries() const {
  // `git add --intent-to-add` lists a file that will not be committed.
  const std::vector<std::string> announced =
      recordsIn(run({"diff-files", "--name-only", "-z", "--diff-filter=A", "--ignore-submodules"}));
  const std::set<std::string> leftOut(announced.begin(), announced.end());
  std::vector<TreeEntry> entries;
  for (const std::string& record : recordsIn(run({"ls-files", "--stage", "-z"}))) {
    const auto [fields, path] = fieldsAndPath(record); // MODE ID STAGE
    if (fields.at(2) != "0")
      throw UsageError(concat(ticked(path), " has a merge conflict; resolve it and `git add` it first"));
    if (!leftOut.contains(path))
      entries.push_back({fields[0], fields[1], path});
  }
  return entries;
}

std::shared_ptr<llvm::vfs::FileSystem> Repository::index() const {
  return snapshotOf(root_, indexEntries());
}

std::shared_ptr<llvm::vfs::FileSystem> Repository::indexForEditing() const {
  // The tag H leaves out the files that git has been told not to compare with the disk.
  std::set<std::string> same;
  for (const std::string& record : recordsIn(run({"ls-files", "-v", "-z"})))
    if (record.starts_with("H "))
      same.insert(record.substr(2));
  for (const Change& change : unstagedChanges())
    same.erase(change.oldPath);
  std::vector<TreeEntry> entries = indexEntries();
  for (TreeEntry& entry : entries)
    if (entry.mode.starts_with("100") && same.contains(entry.path))
      entry.objectId.clear();
  return snapshotOf(root_, std::move(entries));
}

std::shared_ptr<llvm::vfs::FileSystem> Repository::commit(const std::string& name) const {
  std::vector<TreeEntry> entries;
  for (const std::string& record : recordsIn(run({"ls-tree", "-r", "-z", requireCommit(name)}))) {
    const auto [fields, path] = fieldsAndPath(record); // MODE TYPE ID
    entries.push_back({fields.at(0), fields.at(2), path});
  }
  return snapshotOf(root_, std::move(entries));
}

std::vector<Change> Repository::diff(std::vector<std::string> sides) const {
  sides.insert(sides.begin(), {"diff", "--name-status", "-z", "--find-renames"});
  sides.emplace_back("--");
  const std::vector<std::string> records = recordsIn(run(std::move(sides)));
  std::vector<Change> changes;
  for (size_t i = 0; i < records.size(); ++i) {
    const char kind = records[i].at(0);
    const std::string& before = records.at(++i);
    const std::string& after = kind == 'R' ? records.at(++i) : before;
    changes.push_back({kind == 'D' ? "" : after, kind == 'A' ? "" : before});
  }
  return changes;
}

std::vector<Change> Repository::changesBetween(const std::string& base, const std::string& head) const {
  return diff({requireCommit(base), requireCommit(head)});
}

std::vector<Change> Repository::stagedChanges(const std::optional<std::string>& base) const {
  return base ? diff({"--cached", requireCommit(*base)}) : diff({"--cached"});
}

std::vector<Change> Repository::changesOnDisk(const std::string& base) const {
  std::vector<Change> changes = diff({requireCommit(base)});
  for (std::string& path : recordsIn(run({"ls-files", "--others", "--exclude-standard", "-z"})))
    changes.push_back({std::move(path), ""});
  return changes;
}

std::vector<Change> Repository::unstagedChanges() const {
  return diff({});
}

} // namespace durable::git
