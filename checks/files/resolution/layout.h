#pragma once

#include "checks/files/resolution/bundlings.h"
#include "checks/files/resolution/tsconfigs.h"

namespace durable::resolution {

/// What searches have learnt of a project's files. It is replaced when those change.
struct Layout {
  Layout(Files& disk, std::vector<std::string> manifestPaths, const std::vector<Resolver::Bundling>& workers)
      : files(disk), lookup(disk), manifests(disk),
        workspace(disk, lookup, manifests, std::move(manifestPaths)),
        tsconfigs(disk, lookup, manifests, workspace), bundlings(workers) {}

  Files& files;
  Lookup lookup;
  Manifests manifests;
  Workspace workspace;
  Tsconfigs tsconfigs;
  Bundlings bundlings;
  /// The settings' `read-packages`.
  std::vector<std::string> packagesToRead;
};

} // namespace durable::resolution
