#pragma once

#include "checks/facts/hand_offs.h"

namespace durable {

/// A hand-off that waits for its job and does not use the result. Its steps are the rest of the function.
struct AwaitedJob : Detachment {
  /// The entry point that reports the job's status, if that is what shows the hand-off.
  const EntryPoint* statusReport = nullptr;
};

std::vector<AwaitedJob> awaitedJobs(const DurableClass& type, JobLimits limits);

} // namespace durable
