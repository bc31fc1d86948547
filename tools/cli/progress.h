#pragma once

#include <atomic>
#include <condition_variable>
#include <llvm/Support/VirtualFileSystem.h>
#include <mutex>
#include <ostream>
#include <thread>

namespace durable::cli {

/// A line on standard error that appears once a run has been silent for a second, and is erased before
/// anything else is printed.
class Progress : private std::streambuf {
public:
  Progress();
  ~Progress() override;

  /// The same file system, with its reads counted.
  llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem> watch(llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem> disk);

private:
  void show();
  void end();
  /// The standard streams are tied to `beforeOutput_`, so they call this before they write.
  int sync() override;

  std::ostream beforeOutput_{this};
  std::atomic<size_t> filesRead_ = 0;
  std::mutex mutex_;
  std::condition_variable ending_;
  bool hasEnded_ = false;
  std::thread thread_;
};

} // namespace durable::cli
