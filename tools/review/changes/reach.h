#pragma once

#include "tools/review/changes/change.h"

/// What a change means for each deployment.
namespace durable::review {

struct Reach {
  const Worker* worker;
  std::vector<const config::Environment*> environments;
};

/// The environments whose code or config changed.
std::vector<Reach> reachOf(const Change& change);

struct DateMove {
  const Worker* worker;
  std::vector<std::string> environments;
  /// Empty if there was no date.
  std::string from;
  std::string to;
  /// Those that the move turns on, or off if it goes back.
  std::vector<std::string> flags;
};

/// Environments that make the same move share an entry.
std::vector<DateMove> dateMovesOf(const Change& change);

} // namespace durable::review
