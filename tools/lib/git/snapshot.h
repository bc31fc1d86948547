#pragma once

#include "tools/lib/git/tree.h"

#include <cstdint>
#include <memory>

namespace llvm::vfs {
class FileSystem;
} // namespace llvm::vfs

namespace durable::git {

/// What a snapshot has outside its root, where a link or an import may lead.
enum class Outside : uint8_t { Nothing, Disk };

/// The entries as a read-only file system at `root`. Contents are read when first asked for, and threads may
/// share it. A submodule is read at the commit that its entry names, and is empty if this checkout lacks
/// that. `node_modules` is read from the disk, since the repository does not hold it.
std::shared_ptr<llvm::vfs::FileSystem> snapshotOf(const std::string& root,
                                                  const std::vector<TreeEntry>& entries,
                                                  Outside outside = Outside::Nothing);

} // namespace durable::git
