#pragma once

#include "checks/project/deploys/changed_files.h"
#include "tools/lib/git/snapshot.h"

#include <optional>

namespace durable::git {

/// Paths are relative to the repository's root.
struct Change {
  /// Empty if the file was deleted.
  std::string path;
  /// Empty if the file was added.
  std::string oldPath;
};

struct Difference {
  std::vector<Change> changes;
  /// The changed files as they were.
  std::vector<TreeEntry> before;
  /// About the changes that cannot be read.
  std::vector<std::string> remarks;
};

/// A checkout, read through the `git` program. Whatever fails throws `UsageError` with git's own reason.
class Repository {
public:
  /// The repository that holds the folder. With `waitSeconds`, `run` fails once git has been silent for so
  /// long.
  explicit Repository(const std::string& folder, int waitSeconds = 0);

  /// Absolute and without links, like all paths in the snapshots.
  const std::string& root() const { return root_; }
  /// The folder that was given, spelled below `root`. Use it as the working folder of a snapshot's analysis.
  const std::string& folder() const { return folder_; }

  /// The full id of the commit that a name stands for, if there is one.
  std::optional<std::string> findCommit(const std::string& name) const;
  std::string mergeBase(const std::string& one, const std::string& other) const;

  /// The path as git spells it: absolute, below `root`, and without the links that lead there.
  std::string spell(const std::string& given) const;

  /// What would be committed now. Unless `isExact`, a file that was only touched is not taken to be on disk.
  std::vector<TreeEntry> indexEntries(bool isExact = false) const;
  /// The files of a commit. It must outlive any analysis of it.
  std::shared_ptr<llvm::vfs::FileSystem> commit(const std::string& name,
                                                Outside outside = Outside::Nothing) const;

  Difference changesBetween(const std::string& base, const std::string& head) const;
  /// From `base`, the id of a commit, to the index. Without a base, from HEAD, or from nothing before the
  /// first commit.
  Difference stagedChanges(const std::optional<std::string>& base) const;
  /// From `base` to the disk, with untracked files.
  Difference changesOnDisk(const std::string& base) const;

  /// The same as the analysis takes it.
  ChangedFiles filesIn(const Difference& difference) const;

  /// Runs git in the root, and returns its output.
  std::string run(std::vector<std::string> arguments) const;

private:
  std::string requireCommit(const std::string& name) const;
  Difference diff(std::vector<std::string> sides) const;

  std::string root_;
  std::string folder_;
  int waitSeconds_;
};

} // namespace durable::git
