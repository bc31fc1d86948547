#pragma once

#include <atomic>
#include <llvm/Support/VirtualFileSystem.h>
#include <mutex>
#include <optional>
#include <string>
#include <system_error>
#include <unordered_map>
#include <vector>

namespace durable::lsp {

/// Remembers how every path that an analysis asked about looked on disk, in order to find changes without
/// help from the client or the system. Several threads may note paths at once.
class DiskRecord {
public:
  explicit DiskRecord(llvm::vfs::FileSystem& disk) : disk_(disk) {}

  /// Call this before reading the file, so that a change during the read is not missed.
  llvm::ErrorOr<llvm::vfs::Status> noteStatus(const std::string& path);
  std::vector<llvm::vfs::directory_entry> noteListing(const std::string& folder, std::error_code& error);
  bool has(const std::string& path) const;

  struct Changes {
    /// They may have other contents, or have come or gone.
    std::vector<std::string> files;
    bool isLayoutChanged = false;
  };
  /// What has changed since the last call. It stops early, with what it has, once the flag is set.
  Changes takeChanges(const std::atomic<bool>& interrupted);

private:
  struct Entry {
    llvm::sys::fs::file_type type;
    size_t stamp;
    /// A second change could have left the stamp as it is.
    bool isInDoubt;
    /// Of the names in a folder that has been listed.
    std::optional<size_t> listing;
  };
  static Entry entryFor(const llvm::ErrorOr<llvm::vfs::Status>& status);
  std::vector<llvm::vfs::directory_entry> list(const std::string& folder, std::error_code& error) const;

  llvm::vfs::FileSystem& disk_;
  mutable std::mutex mutex_;
  std::unordered_map<std::string, Entry> entries_;
  /// A path has been seen in two ways between calls of `takeChanges`.
  bool hasWavered_ = false;
};

} // namespace durable::lsp
