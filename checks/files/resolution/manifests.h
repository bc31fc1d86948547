#pragma once

#include "checks/files/resolution/lookup.h"
#include "checks/files/resolution/patterns.h"

namespace durable::resolution {

/// A `package.json`, indexed for lookups.
class Manifest {
public:
  Manifest(std::string folder, const config::Value& root);

  const std::string& folder() const { return folder_; }
  const config::Value& operator[](std::string_view field) const { return root_[field]; }
  bool isReadable() const { return root_.is(config::Value::Type::Object); }
  bool hasExports() const;

  /// What `exports` offers for a subpath such as `./a`, or `imports` for a name such as `#a`. Only a lenient
  /// search gets more than one target.
  std::vector<std::string> targetsOf(std::string_view name, Manner manner) const;
  /// What is asked for, such as `^1.2.0`. Null if the package is no dependency.
  const std::string* dependency(std::string_view package) const;

  bool hasBrowserMap() const { return !browser_.empty(); }
  /// What the `browser` map puts in place of a file or of a specifier: a string, or `false`. Null if nothing.
  const config::Value* replacementOfFile(std::string_view path) const;
  const config::Value* replacementOf(std::string_view specifier) const;

private:
  std::string folder_;
  const config::Value& root_;
  PatternMap exports_;
  PatternMap imports_;
  std::unordered_map<std::string_view, const std::string*> dependencies_;
  std::unordered_map<std::string_view, const config::Value*> browser_;
};

class Manifests {
public:
  explicit Manifests(Files& files) : files_(files) {}

  /// These give null if there is none.
  const Manifest* in(std::string_view folder);
  const Manifest* nearest(std::string_view folder);
  const Manifest* above(const Manifest& manifest);
  const Manifest* nearestWithBrowserMap(std::string_view folder);

private:
  Files& files_;
  OnceMap<std::unique_ptr<Manifest>> manifests_;
};

} // namespace durable::resolution
