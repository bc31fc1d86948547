#pragma once

#include <memory>
#include <string>
#include <vector>

namespace llvm::vfs {
class FileSystem;
} // namespace llvm::vfs

namespace durable::git {

/// A line of the index, or of a commit's tree.
struct TreeEntry {
  /// In octal, as git prints it.
  std::string mode;
  std::string objectId;
  /// Relative to the repository's root.
  std::string path;
  /// The file on disk is the same, and much quicker to read than the blob.
  bool isOnDisk = false;

  bool isLink() const { return mode == "120000"; }
  bool isSubmodule() const { return mode == "160000"; }
};

/// The entries as a read-only file system at `root`. Contents are read when first asked for, and threads may
/// share it. Submodules and `node_modules` are read from the disk, since the repository does not hold them.
std::shared_ptr<llvm::vfs::FileSystem> snapshotOf(const std::string& root,
                                                  const std::vector<TreeEntry>& entries);

} // namespace durable::git
