#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace durable {

/// Patterns in the syntax of `.gitignore`, each relative to the folder it was added for.
class IgnoreRules {
public:
  void add(std::string_view folder, std::string_view lines);
  /// Judges this entry alone: a caller that walks folders does not enter an ignored one.
  bool ignores(std::string_view path, bool isFolder) const;

private:
  struct Pattern;
  std::vector<std::shared_ptr<const Pattern>> patterns_;
};

/// The patterns that the settings apply to the entries of a folder. Safe to call from any thread.
using Exclusions = std::function<const IgnoreRules&(std::string_view folder)>;
/// Whether the file or a folder above it is excluded.
bool isExcluded(const Exclusions& exclusions, std::string_view path);

} // namespace durable
