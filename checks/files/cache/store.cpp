#include "checks/files/cache/store.h"

#include "checks/files/paths.h"

#include <algorithm>
#include <llvm/ADT/SmallVector.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/raw_ostream.h>

namespace durable::cache {
namespace {

namespace fs = llvm::sys::fs;

/// Of finished and unfinished files alike. No other file in the folder is touched.
constexpr std::string_view cacheExtension = ".cache";

Digest checksumOf(Digest key, std::string_view bytes) {
  return digestOf(key, digestOfBytes(bytes));
}

void keepFolderWithinLimit(const std::string& folder) {
  std::vector<std::tuple<llvm::sys::TimePoint<>, uint64_t, std::string>> files;
  std::error_code error;
  for (fs::directory_iterator it(folder, error), end; !error && it != end; it.increment(error))
    if (const auto status = it->status(); status && it->path().ends_with(cacheExtension))
      files.emplace_back(status->getLastModificationTime(), status->getSize(), it->path());
  std::ranges::sort(files, std::greater());
  // Small files count for more, which bounds their number too.
  constexpr uint64_t leastBytes = Store::mostBytesInFolder / 256;
  uint64_t total = 0;
  for (const auto& [time, size, path] : files) {
    total += std::max(size, leastBytes);
    if (total > Store::mostBytesInFolder)
      error = fs::remove(path);
  }
}

} // namespace

Store::Store(std::string folder, Digest name)
    : folder_(std::move(folder)),
      path_(paths::join(folder_, llvm::utohexstr(name, true).append(cacheExtension))) {
  load();
}

Store::~Store() = default;

void Store::load() {
  fs::file_status status;
  if (fs::status(path_, status) || !fs::is_regular_file(status) || status.getSize() > mostBytesInFile)
    return;
  // Read and not mapped: a mapped file that is cut short would end the process.
  auto buffer = llvm::MemoryBuffer::getFile(path_, false, true, true);
  if (!buffer)
    return;
  loaded_ = std::move(*buffer);
  try {
    for (Reader reader{loaded_->getBuffer()}; !reader.bytes.empty();) {
      Entry entry;
      reader(entry.key, entry.checksum, entry.age, entry.bytes);
      ++entry.age;
      entries_.emplace(entry.key, entry);
    }
  } catch (const Unusable&) {
    entries_.clear();
  }
}

bool Store::find(Digest key, const std::function<bool(std::string_view)>& accept) {
  std::unique_lock lock(mutex_);
  llvm::SmallVector<Entry*> found;
  for (auto [it, end] = entries_.equal_range(key); it != end; ++it)
    found.push_back(&it->second);
  std::ranges::sort(found, {}, &Entry::age);
  lock.unlock();
  for (Entry* entry : found) {
    try {
      if (entry->checksum != checksumOf(key, entry->bytes) || !accept(entry->bytes))
        continue;
    } catch (const Unusable&) {
      continue;
    }
    lock.lock();
    entry->age = 0;
    return true;
  }
  return false;
}

void Store::add(Digest key, std::string bytes) {
  const Digest checksum = checksumOf(key, bytes);
  bytes.shrink_to_fit();
  const std::scoped_lock lock(mutex_);
  entries_.emplace(key, Entry{key, checksum, added_.emplace_back(std::move(bytes))});
}

bool Store::write(int descriptor) {
  std::vector<const Entry*> kept;
  for (const auto& [key, entry] : entries_)
    if (entry.age < oldestAge)
      kept.push_back(&entry);
  std::ranges::sort(kept, {}, [](const Entry* it) { return std::pair(it->age, it->bytes.size()); });
  llvm::raw_fd_ostream out(descriptor, true);
  constexpr size_t bufferBytes = size_t{256} << 10;
  out.SetBufferSize(bufferBytes);
  size_t total = 0;
  for (const Entry* entry : kept) {
    const std::string head = bytesOf(entry->key, entry->checksum, entry->age, entry->bytes.size());
    total += head.size() + entry->bytes.size();
    if (total <= mostBytesInFile)
      out << head << entry->bytes;
  }
  out.close();
  const bool hasFailed = out.has_error();
  out.clear_error();
  return !hasFailed;
}

void Store::save() {
  const std::scoped_lock lock(mutex_);
  if (isSpoilt_) {
    std::ignore = fs::remove(path_);
    return;
  }
  int descriptor = -1;
  llvm::SmallString<256> unfinished;
  // It holds parts of the source, so it is for its owner alone.
  if (added_.empty() || fs::create_directories(folder_, true, fs::owner_all) ||
      fs::createUniqueFile(paths::join(folder_, std::string("new-%%%%%%%%").append(cacheExtension)),
                           descriptor, unfinished, fs::OF_None, fs::owner_read | fs::owner_write))
    return;
  // The old file goes first, because ext4 flushes a file that is renamed over another.
  if (!write(descriptor) || fs::remove(path_) || fs::rename(unfinished, path_))
    std::ignore = fs::remove(unfinished);
  keepFolderWithinLimit(folder_);
}

} // namespace durable::cache
