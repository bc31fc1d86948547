#pragma once

#include "checks/facts/jobs.h"

namespace durable {

/// One wait in detached work that outlasts the keep-alive window.
struct SlowOperation {
  enum class Form : uint8_t { Sleep, Timer, Deadline };

  Form form;
  Occurrence detached;
  /// From the detached step to the wait.
  Path wait;
  double durationMs;
};
std::vector<SlowOperation> slowOperations(const DurableClass& type, double windowMs, JobLimits limits);

} // namespace durable
