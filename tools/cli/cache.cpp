#include "tools/cli/cache.h"

#include "checks/files/paths.h"
#include "tools/cli/commands.h"

#include <llvm/Support/FileSystem.h>
#include <llvm/Support/MemoryBuffer.h>

namespace durable::cli {

/// By the XDG Base Directory Specification, which says to ignore a relative path.
std::string usersCacheFolder() {
  if (const std::string folder = variable("XDG_CACHE_HOME"); folder.starts_with('/'))
    return paths::join(folder, "durable-tidy");
  const std::string home = variable("HOME");
  return home.starts_with('/') ? paths::join(home, ".cache/durable-tidy") : "";
}

std::shared_ptr<cache::Store> openCache(const std::string& cacheFolder, const std::string& workingFolder) {
  if (cacheFolder.empty())
    return nullptr;
  const auto program =
      llvm::MemoryBuffer::getFile(llvm::sys::fs::getMainExecutable("", nullptr), false, false);
  if (!program)
    return nullptr;
  return std::make_shared<cache::Store>(
      cacheFolder, cache::digestOf(cache::digestOfBytes((*program)->getBuffer()), workingFolder));
}

} // namespace durable::cli
