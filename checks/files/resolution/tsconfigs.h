#pragma once

#include "checks/files/resolution/workspace.h"

namespace durable::resolution {

/// The options of a tsconfig, with those that it inherits. Paths are absolute, and empty if not set.
struct Tsconfig {
  std::string folder;
  std::string baseUrl;
  /// Null if not set.
  const PatternMap* paths = nullptr;
  /// What the targets of `paths` are relative to.
  std::string pathsBase;
  std::string rootDir;
  std::string outDir;
  /// Where the first pattern of `include` starts.
  std::string included;
  /// The configs of the same package that it refers to. Vite's templates keep `paths` there.
  std::vector<std::string> references;
  /// A clause on why options may be missing.
  std::string problem;

  /// A path as written in a config of the folder `base`.
  std::string absolute(std::string_view base, std::string_view path) const;
};

class Tsconfigs {
public:
  Tsconfigs(Files& files, Lookup& lookup, Manifests& manifests, Workspace& workspace)
      : files_(files), lookup_(lookup), manifests_(manifests), workspace_(workspace) {}

  const Tsconfig& at(const std::string& path);
  /// The path of the nearest `tsconfig.json` or `jsconfig.json`, or nothing.
  const std::string& nearest(std::string_view folder);

private:
  /// One file, which many configs may extend.
  struct Layer {
    config::Value root;
    PatternMap paths;
    std::vector<std::string> extended;
    std::string problem;
  };

  Layer readLayer(const std::string& path);
  std::optional<std::string> findExtended(std::string_view folder, const std::string& specifier);
  Tsconfig merge(const std::string& path);

  Files& files_;
  Lookup& lookup_;
  Manifests& manifests_;
  Workspace& workspace_;
  OnceMap<Layer> layers_;
  OnceMap<Tsconfig> merged_;
  OnceMap<std::string> nearest_;
};

} // namespace durable::resolution
