#pragma once

#include "checks/files/cache/archive.h"

#include <atomic>
#include <chrono>
#include <deque>
#include <memory>
#include <unordered_map>

namespace llvm {
class MemoryBuffer;
} // namespace llvm

namespace durable::cache {

/// The entries of one project and one build, in one file that is read whole and replaced whole. Any failure
/// to read or write it is a miss. Safe to share between threads.
class Store {
public:
  static constexpr size_t mostBytesInFile = size_t{64} << 20;
  static constexpr size_t mostBytesInFolder = size_t{256} << 20;
  /// An entry goes when this many saves in a row have not used it.
  static constexpr unsigned oldestAge = 8;

  Store(std::string folder, Digest name);
  ~Store();

  /// Offers the entries of the key, the last used first, until one is accepted. `accept` may throw
  /// `Unusable`. The bytes last as long as the store.
  bool find(Digest key, const std::function<bool(std::string_view)>& accept);
  void add(Digest key, std::string bytes);
  /// Writes the file if anything was added, and removes the oldest others to keep the folder within its
  /// limit.
  void save();
  /// What it holds has proved wrong, so `save` removes the file.
  void spoil() { isSpoilt_ = true; }
  /// No file of the run was looked at before this.
  std::chrono::system_clock::time_point openedAt() const { return openedAt_; }

private:
  struct Entry {
    Digest key = 0;
    Digest checksum = 0;
    std::string_view bytes;
    unsigned age = 0;
  };

  void load();
  bool write(int descriptor);

  std::string folder_;
  std::string path_;
  std::chrono::system_clock::time_point openedAt_ = std::chrono::system_clock::now();
  std::atomic<bool> isSpoilt_ = false;
  std::mutex mutex_;
  std::unique_ptr<llvm::MemoryBuffer> loaded_;
  std::deque<std::string> added_;
  std::unordered_multimap<Digest, Entry> entries_;
};

} // namespace durable::cache
