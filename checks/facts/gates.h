#pragma once

#include "checks/facts/durable_class.h"
#include "checks/facts/jobs.h"

/// What runs while every other event of the object waits.
namespace durable {

struct SlowGate {
  /// Its path ends in the `blockConcurrencyWhile` callback, or in a hook that a framework runs in one.
  Occurrence gate;
  /// Empty if the gate only makes a remote call with no timeout.
  Job job;
  /// From the gate to the operation.
  Path operation;
  /// The operation was begun outside the gate, which holds back its answer. The path ends where it is
  /// awaited.
  const Step* begunOutside = nullptr;
};
std::vector<SlowGate> slowGates(const DurableClass& type, JobLimits limits);

} // namespace durable
