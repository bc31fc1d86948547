#include "tools/cli/cache.h"

#include "checks/files/paths.h"
#include "tools/cli/commands.h"

#include <llvm/Support/FileSystem.h>
#include <sys/stat.h>

namespace durable::cli {

/// By the XDG Base Directory Specification, which says to ignore a relative path.
std::string usersCacheFolder() {
  if (const std::string folder = variable("XDG_CACHE_HOME"); folder.starts_with('/'))
    return paths::join(folder, "durable-tidy");
  const std::string home = variable("HOME");
  return home.starts_with('/') ? paths::join(home, ".cache/durable-tidy") : "";
}

std::shared_ptr<cache::Store> openCache(const std::string& cacheFolder, const std::string& workingFolder) {
  // Hashing the program would take as long as a small check. Installers set a file's time of modification,
  // but cannot set its `ctime`, which is portable only in whole seconds.
  const std::string program = llvm::sys::fs::getMainExecutable("", nullptr);
  llvm::sys::fs::file_status status;
  struct stat posix {};
  if (cacheFolder.empty() || llvm::sys::fs::status(program, status) || ::stat(program.c_str(), &posix) != 0)
    return nullptr;
  const auto modified = status.getLastModificationTime().time_since_epoch().count();
  return std::make_shared<cache::Store>(
      cacheFolder,
      cache::digestOf(program, posix.st_ino, posix.st_size, posix.st_ctime, modified, workingFolder));
}

} // namespace durable::cli
