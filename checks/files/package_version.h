#pragma once

#include "checks/files/files.h"
#include "checks/platform/version.h"

#include <functional>

namespace durable {

/// How a dependency points to a package of the repository. Both members are empty if it does not.
struct OwnPackage {
  /// From `file:../lib` and the like.
  std::string_view path;
  /// From `workspace:*` or `workspace:other@*`.
  std::string_view name;
};
OwnPackage ownPackageIn(std::string_view wanted, std::string_view package);

/// The version of `package` that code in `folder` gets: the installed one, else the lowest that its manifest
/// allows. `workspaceFolder` gives the folder of the repository's own package of a name, or nothing.
Version findPackageVersion(Files& files, std::string_view folder, std::string_view package,
                           const std::function<std::string(std::string_view)>& workspaceFolder);

} // namespace durable
