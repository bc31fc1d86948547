#pragma once

#include "checks/facts/alarms.h"

/// Alarms that are set again after a failure, and the counts that should slow them down.
namespace durable {

struct RetryLimits {
  JobLimits jobs;
  /// A retry this slow is a re-probe, not a loop.
  double slowMs = 0;
  /// After this long an idle object hibernates and loses its fields.
  double hibernationMs = 0;
};

/// A retry with neither a growing delay nor an end.
struct FlatRetry {
  Occurrence reArm;
  /// The `catch` or the check of the result; or, if the handler arms first, the `await` that may reject.
  Location failure;
  bool armsFirst = false;
  /// A count that would bound it, were it not kept in a field.
  const Place* memoryCounter = nullptr;
};
std::vector<FlatRetry> flatRetries(const DurableClass& type, const RetryLimits& limits);

/// Whether a durable count or deadline is consulted on the way.
bool isCounted(const DurableClass& type, const Path& path);

} // namespace durable
