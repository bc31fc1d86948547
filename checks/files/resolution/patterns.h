#pragma once

#include "parsers/config/document.h"

#include <set>
#include <unordered_map>

namespace durable::resolution {

/// A map whose keys may hold a `*`: `paths`, `imports` or `exports`. It points into the value that it reads.
class PatternMap {
public:
  struct Match {
    /// Null if nothing matches.
    const config::Value* entry = nullptr;
    /// What the `*` stands for, or what follows a key that ends in a slash.
    std::string_view rest;

    /// One of the entry's targets, with `rest` put in.
    std::string fill(std::string_view target) const;
  };

  PatternMap() = default;
  explicit PatternMap(const config::Value& map);

  /// The exact key wins, then the longest text before the `*`, then the longest after it.
  Match find(std::string_view name) const;

private:
  std::unordered_map<std::string_view, const config::Value*> entries_;
  /// The lengths before and after each `*`, so that a lookup need not try every key.
  std::set<std::pair<size_t, size_t>, std::greater<>> shapes_;
};

/// Whether it is a path from a folder, and not a package's name.
bool isRelative(std::string_view specifier);

} // namespace durable::resolution
