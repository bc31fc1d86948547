#include "checks/files/paths.h"

#include <filesystem>
#include <llvm/ADT/SmallString.h>
#include <llvm/Support/Path.h>

namespace durable::paths {

std::string join(std::string_view folder, std::string_view relative) {
  llvm::SmallString<256> path(relative.starts_with('/') ? "" : llvm::StringRef(folder));
  llvm::sys::path::append(path, llvm::StringRef(relative));
  llvm::sys::path::remove_dots(path, true);
  return std::string(path);
}

std::string_view parent(std::string_view path) {
  return llvm::sys::path::parent_path(path);
}

std::string_view name(std::string_view path) {
  return path.substr(path.rfind('/') + 1);
}

bool isWithin(std::string_view path, std::string_view folder) {
  return path.starts_with(folder) &&
         (path.size() == folder.size() || path[folder.size()] == '/' || folder == "/");
}

std::string relative(std::string_view path, std::string_view folder) {
  return std::filesystem::path(path).lexically_relative(folder).string();
}

} // namespace durable::paths
