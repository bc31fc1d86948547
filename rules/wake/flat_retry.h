#pragma once

#include "checks/facts/alarms.h"
#include "checks/report/rule.h"

namespace durable::rules {

/// A failure that is tried again with neither a growing delay nor an end.
struct FlatRetry {
  ReArm reArm;
  /// When the next try is due: the arm's own time, or the one that the failure stores for it.
  Value time;
  /// The operation fails after the alarm is set.
  bool armsFirst = false;
  /// What the arm takes off the time that the failure stores, if that leaves no delay.
  std::optional<double> marginMs;
  /// A count that would end it, were it not kept in a field.
  const Place* memoryCounter = nullptr;
};

/// `context` is that of `flat-retry`.
std::vector<FlatRetry> flatRetries(const DurableClass& type, const Context& context);

} // namespace durable::rules
