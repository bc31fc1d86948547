#pragma once

#include "checks/facts/jobs.h"

namespace durable {

/// One wait in detached work that outlasts the keep-alive window.
struct SlowOperation {
  Occurrence detached;
  /// From the detached step to the sleep, the timer or the call with a deadline.
  Path wait;
  double durationMs;
};
std::vector<SlowOperation> slowOperations(const DurableClass& type, double windowMs, JobLimits limits);

} // namespace durable
