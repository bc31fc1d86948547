#pragma once

#include "checks/report/settings.h"

namespace durable {

/// The settings of a folder, with the rules that they and the request select.
struct FolderSettings : Settings {
  std::vector<const Rule*> selected;

  bool selects(std::string_view rule) const;
};

/// Which settings hold where. The nearest file at or above the named paths is the main one. A file in a
/// folder below it takes its place there, and inherits nothing. Safe to share between threads.
class SettingsTree {
public:
  /// `named` are the paths that were asked about, the first of them in `root`. Throws `UsageError` if the
  /// main file or the selection is wrong. `kept` may know from earlier runs which folders have a file.
  SettingsTree(llvm::vfs::FileSystem& fileSystem, Files& kept, std::vector<std::string> named,
               const std::string& root, RuleList rules, Selection requested);

  const FolderSettings& main() const { return main_; }
  /// Those for the entries of a folder. A file with a mistake counts as missing.
  const FolderSettings& in(std::string_view folder) const { return *find(folder).settings; }
  const FolderSettings& of(std::string_view file) const;
  /// The main ones, and then the others that hold for some script or config. Throws `UsageError` for a
  /// mistake in a file that bears on the named paths.
  std::vector<const FolderSettings*> inUse(const Inventory& inventory) const;

private:
  struct Found {
    const FolderSettings* settings = nullptr;
    /// Null unless the file is in this very folder.
    std::unique_ptr<FolderSettings> own;
    /// In the file of this folder or of one above.
    std::string mistake;
  };

  const Found& find(std::string_view folder) const;
  Found search(std::string_view folder) const;
  FolderSettings withSelection(Settings settings) const;

  mutable Files files_;
  Files& kept_;
  std::vector<std::string> named_;
  RuleList rules_;
  Selection requested_;
  /// The main file's folder, or else the root.
  std::string top_;
  FolderSettings main_;
  mutable OnceMap<Found> byFolder_;
};

} // namespace durable
