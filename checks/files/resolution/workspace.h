#pragma once

#include "checks/files/resolution/manifests.h"

namespace durable::resolution {

/// Tells the repository's own packages from those that come from elsewhere, installed or not.
class Workspace {
public:
  struct Package {
    enum class Origin : uint8_t { Unknown, Outside, Own };
    Origin origin = Origin::Unknown;
    /// Empty if it is not there.
    std::string folder;
  };

  Workspace(Files& files, Lookup& lookup, Manifests& manifests, std::vector<std::string> manifestPaths)
      : files_(files), lookup_(lookup), manifests_(manifests), manifestPaths_(std::move(manifestPaths)) {}

  /// The package that code in `folder` gets under this name.
  Package find(std::string_view folder, std::string_view name);
  /// The folder of the repository's package of this name; of several, the nearest. Empty if there is none.
  std::string named(std::string_view folder, std::string_view name);

private:
  std::string installed(std::string_view folder, std::string_view name);
  bool mayBeLinked(const Manifest& user, std::string_view name, const std::string& home);

  Files& files_;
  Lookup& lookup_;
  Manifests& manifests_;
  std::vector<std::string> manifestPaths_;
  std::once_flag indexed_;
  /// The paths of the manifests with each name.
  std::unordered_map<std::string, std::set<std::string>> byName_;
  OnceMap<bool> hasNodeModules_;
};

} // namespace durable::resolution
