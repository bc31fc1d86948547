#pragma once

#include "checks/files/cache/store.h"

namespace llvm::vfs {
class Status;
} // namespace llvm::vfs

/// Knows a file on disk by its size, its inode and the time of its last change, as git's index does, so that
/// it need not be read to be found the same.
namespace durable::cache {

/// What was saved of the file when it had this status.
std::optional<Digest> findDigest(Store& store, const std::string& path, const llvm::vfs::Status& status);
/// The status must be from before the file was read.
void saveDigest(Store& store, const std::string& path, const llvm::vfs::Status& status, Digest digest);

} // namespace durable::cache
