#pragma once

#include "checks/platform/version.h"
#include "checks/files/files.h"

#include <map>

namespace durable {

/// Finds the source file that an import specifier means. Safe to share between threads.
class Resolver {
public:
  /// Wrangler's `alias`, for the files below `folder`.
  struct Alias {
    std::string folder;
    std::string specifier;
    std::string target;

    bool operator==(const Alias&) const = default;
  };

  explicit Resolver(Files& files) : files_(files) {}

  /// Call before any lookup, and again whenever these, the files that exist or a JSON file have changed.
  /// Returns whether all the answers given so far still hold.
  bool configure(std::vector<std::string> manifests, std::vector<Alias> aliases);
  const std::vector<Alias>& aliases() const { return aliases_; }

  /// Null for a package outside the repository, or one that has a model.
  const ir::Module* resolve(const ir::Module& importer, std::string_view specifier);
  /// The same, as a path, without parsing the file. Empty if there is none.
  const std::string& locate(const std::string& importer, std::string_view specifier);
  /// The script at `path`, trying the extensions and index files that bundlers try.
  std::string scriptAt(const std::string& path);
  /// The installed version, else the lowest that the nearest manifest allows.
  Version versionOf(std::string_view package, const std::string& importer);

  Files& files() { return files_; }

private:
  Version searchVersion(std::string_view folder, std::string_view package);
  std::string search(std::string_view folder, std::string_view specifier);
  std::string nearest(std::string_view folder, std::initializer_list<std::string_view> names);
  std::string throughTsconfig(const std::string& first, std::string_view specifier);
  std::string throughMap(const config::Value& map, std::string_view folder, std::string_view key);
  std::string throughTarget(const config::Value& target, std::string_view folder, std::string_view star);
  std::string inWorkspace(std::string_view importerFolder, std::string_view specifier);
  std::string workspaceFolder(std::string_view importerFolder, std::string_view package);
  std::string sourceOf(std::string_view folder, std::string_view built);

  Files& files_;
  std::vector<std::string> manifests_;
  std::vector<Alias> aliases_;
  std::optional<std::once_flag> indexed_;
  std::multimap<std::string, std::string, std::less<>> workspace_;
  /// Both by folder and name, with a line break between.
  OnceMap<std::string> located_;
  OnceMap<Version> versions_;
};

} // namespace durable
