#include "checks/files/cache/stamps.h"

#include "checks/files/disk.h"

#include <llvm/Support/VirtualFileSystem.h>

namespace durable::cache {
namespace {

Digest stampOf(const std::string& path, const llvm::vfs::Status& status) {
  return digestOf("stamp", path, status.getSize(), status.getUniqueID().getDevice(),
                  status.getUniqueID().getFile(),
                  status.getLastModificationTime().time_since_epoch().count());
}

} // namespace

std::optional<Digest> findDigest(Store& store, const std::string& path, const llvm::vfs::Status& status) {
  std::optional<Digest> found;
  store.find(stampOf(path, status), [&](std::string_view bytes) {
    found = Reader{bytes}.take<Digest>();
    return true;
  });
  return found;
}

void saveDigest(Store& store, const std::string& path, const llvm::vfs::Status& status, Digest digest) {
  // A file in memory has no time. One that has just changed may change again and keep its time.
  const llvm::sys::TimePoint<> changed = status.getLastModificationTime();
  if (changed != llvm::sys::TimePoint<>() && changed + coarsestFileTime < store.openedAt())
    store.add(stampOf(path, status), bytesOf(digest));
}

} // namespace durable::cache
