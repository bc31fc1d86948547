#include "tools/lsp/workspace/disk_record.h"

#include "checks/files/disk.h"

#include <chrono>
#include <llvm/ADT/Hashing.h>
#include <utility>

namespace durable::lsp {
namespace {

using llvm::sys::fs::file_type;

/// The same in any order.
size_t hashOf(const std::vector<llvm::vfs::directory_entry>& entries) {
  size_t sum = 0;
  for (const llvm::vfs::directory_entry& entry : entries)
    sum += llvm::hash_combine(entry.path(), entry.type());
  return sum;
}

} // namespace

DiskRecord::Entry DiskRecord::entryFor(const llvm::ErrorOr<llvm::vfs::Status>& status) {
  if (!status)
    return {file_type::file_not_found};
  const auto modified = status->getLastModificationTime();
  return {status->getType(),
          llvm::hash_combine(modified.time_since_epoch().count(), status->getSize(),
                             status->getUniqueID().getFile(), status->getPermissions()),
          std::chrono::abs(std::chrono::system_clock::now() - modified) < coarsestFileTime};
}

llvm::ErrorOr<llvm::vfs::Status> DiskRecord::noteStatus(const std::string& path) {
  auto status = disk_.status(path);
  const Entry now = entryFor(status);
  const std::lock_guard lock(mutex_);
  Entry& first = entries_.try_emplace(path, now).first->second;
  first.isInDoubt |= first.stamp != now.stamp;
  hasWavered_ |= first.type != now.type;
  return status;
}

std::vector<llvm::vfs::directory_entry> DiskRecord::list(const std::string& folder,
                                                         std::error_code& error) const {
  std::vector<llvm::vfs::directory_entry> entries;
  for (auto entry = disk_.dir_begin(folder, error); !error && entry != llvm::vfs::directory_iterator();
       entry.increment(error))
    entries.push_back(*entry);
  return entries;
}

std::vector<llvm::vfs::directory_entry> DiskRecord::noteListing(const std::string& folder,
                                                                std::error_code& error) {
  noteStatus(folder);
  std::vector<llvm::vfs::directory_entry> entries = list(folder, error);
  const size_t listing = hashOf(entries);
  const std::lock_guard lock(mutex_);
  entries_.at(folder).listing = listing;
  return entries;
}

bool DiskRecord::has(const std::string& path) const {
  const std::lock_guard lock(mutex_);
  return entries_.contains(path);
}

DiskRecord::Changes DiskRecord::takeChanges(const std::atomic<bool>& interrupted) {
  const std::lock_guard lock(mutex_);
  Changes changes{.isLayoutChanged = std::exchange(hasWavered_, false)};
  for (auto& [path, before] : entries_) {
    if (interrupted)
      break;
    Entry now = entryFor(disk_.status(path));
    if (now.stamp == before.stamp && !before.isInDoubt)
      continue;
    // Saving through a temporary file touches the folder, but leaves the same names in it.
    if (std::error_code error; before.listing)
      now.listing = hashOf(list(path, error));
    changes.isLayoutChanged |= now.type != before.type || now.listing != before.listing;
    if (now.type != file_type::directory_file || before.type != file_type::directory_file)
      changes.files.push_back(path);
    before = now;
  }
  return changes;
}

} // namespace durable::lsp
