#pragma once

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
  /// Also true if a folder above the file is ignored.
  bool ignoresFileOrParent(std::string_view path) const;

private:
  struct Pattern;
  std::vector<std::shared_ptr<const Pattern>> patterns_;
};

} // namespace durable
