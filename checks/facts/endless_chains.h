#pragma once

#include "checks/facts/alarms.h"

namespace durable {

/// Wakes that go on when there is nothing to do.
struct EndlessChain {
  enum class Cause : uint8_t { EveryPath, IdlenessOnlySlows, Spins, StaysOverdue, Recurs };

  Cause cause;
  Occurrence reArm;
  /// The period while there is nothing to do.
  std::optional<double> period;
  /// The first arm. Empty if nothing in view sets one.
  Occurrence start;
  /// For `StaysOverdue`: the loop or statement that can leave a due row's time as it was.
  Location skip;
  /// The part of the period that the handler spends asleep, and so billed.
  double sleepsMs = 0;
};
std::vector<EndlessChain> endlessChains(const DurableClass& type);

} // namespace durable
