#pragma once

#include "checks/project/deploys/changed_files.h"
#include "checks/run/analysis.h"

/// What a change means for each deployment.
namespace durable {

/// The two ends of a change.
struct Revisions {
  /// Null if it could not be analysed.
  const Project* base;
  const Analysis& head;
  const ChangedFiles& files;
};

struct ReachedWorker {
  const Worker* worker;
  std::vector<const config::Environment*> environments;
};

/// The environments whose code or config changed.
std::vector<ReachedWorker> workersReachedBy(const Revisions& change);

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
std::vector<DateMove> dateMovesOf(const Revisions& change);

} // namespace durable
