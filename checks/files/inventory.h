#pragma once

#include "checks/files/files.h"
#include "checks/files/ignore_rules.h"

namespace durable {

/// The files of a project that may matter, found without reading them. Each list is sorted.
struct Inventory {
  std::vector<std::string> scripts;
  std::vector<std::string> wranglerConfigs;
  std::vector<std::string> manifests;
  /// See `isCommandFileName`.
  std::vector<std::string> commandFiles;
  /// Those of the above that are links, and the links to folders, which are not searched.
  std::vector<std::string> links;
  /// Folders that could not be listed.
  std::vector<Files::Contents> unreadable;
};

/// The folder whose contents a path is analysed with: its repository or, outside one, the outermost
/// folder that looks like a project.
std::string projectRoot(Files& files, const std::string& path, const std::string& workingFolder);

/// Walks the roots. Whatever is skipped by default is still read if it is in `named`.
Inventory takeInventory(Files& files, const std::vector<std::string>& roots,
                        const std::vector<std::string>& named, const Exclusions& excluded, unsigned threads);

bool isBuildOutputFolder(std::string_view name);
/// A file, other than a script or a manifest, that may deploy a Worker or say how to.
bool isCommandFileName(std::string_view name);

} // namespace durable
