#pragma once

#include "checks/report/record.h"

#include <cstdint>

/// The one way to tell whether two revisions have the same finding. Baselines, `--staged`, `--since` and
/// `review` all use it.
namespace durable {

/// A finding of either revision. Its path and its line are those of the later one.
struct Sighting {
  FindingRecord record;
  /// Nothing if it is not known where the line went.
  std::optional<uint32_t> line;
  /// Its file has not changed, so it cannot be on any other line.
  bool isPinned = false;
  /// The position of the same finding among those of the other revision.
  std::optional<size_t> partner;
};

/// Gives partners, one to one, to those that have none. A finding stays the same when its lines move, a
/// number in it changes, or its file, class or function is renamed, even if it has become worse. `project`
/// is the later revision.
void matchFindings(const Project& project, std::vector<Sighting>& earlier, std::vector<Sighting>& later);

} // namespace durable
