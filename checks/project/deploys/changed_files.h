#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>

namespace durable {

struct ChangedFile {
  /// Absolute. Its own path, unless it was renamed.
  std::string oldPath;
  /// Where a line of the old file is now, or nothing if it was changed. Null if that is not known.
  std::function<std::optional<uint32_t>(uint32_t)> follow;
};

/// What version control says about a change, by absolute path. A deleted file is under its old path.
using ChangedFiles = std::map<std::string, ChangedFile, std::less<>>;

} // namespace durable
