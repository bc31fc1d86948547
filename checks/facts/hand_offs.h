#pragma once

#include "checks/facts/jobs.h"

namespace durable {

/// Why an entry point counts as taking on a job for its caller.
struct HandOff {
  /// The write that records the job or marks the object busy.
  const Step* record = nullptr;
  /// What that write sets.
  Place cell{};
  /// It gives the cell one value, and the job's end gives it another. Otherwise it stores the job's input.
  bool isStatus = false;
  /// The `return` that acknowledges it.
  const Step* acknowledgement = nullptr;
  /// It is called `submit` or `enqueue`.
  bool named = false;
  /// It does nothing else.
  bool onlyStarts = false;

  explicit operator bool() const { return record || acknowledgement || named || onlyStarts; }
};

/// Work that is started and not awaited, as one entry point reaches it.
struct Detachment {
  /// Its path ends in the first of `steps`.
  Occurrence start;
  /// The promises that one statement or `waitUntil` takes.
  std::vector<const Step*> steps;
  Location at;
  Job job;
  /// Empty unless there is a job and a caller hands it off.
  HandOff handOff;

  /// "`upload`", or "the job".
  std::string subject() const;
};

/// Every detached job, once for each entry point that starts it.
const std::vector<Detachment>& detachedJobs(const DurableClass& type, JobLimits limits);
/// One for each place that detaches a job for a caller.
std::vector<const Detachment*> handedOffJobs(const DurableClass& type, JobLimits limits);
/// Detached steps that wait for something, job or not, grouped as in `Detachment::steps`.
const std::vector<std::vector<const Step*>>& detachedWork(const DurableClass& type);
} // namespace durable
