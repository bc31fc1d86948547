#pragma once

#include "checks/facts/durable_class.h"

namespace durable {

/// A stored count of failures that is set back to zero too readily.
struct BackoffReset {
  enum class Cause : uint8_t { EveryWake, BeforeAttempt, AfterCleanPass, NewVersion };

  Cause cause;
  Occurrence reset;
  /// Where the fresh value is chosen.
  Location at;
  const Place* counter;
  const Step* increment;
  /// The arm whose delay or whose limit depends on the count.
  Occurrence reArm;
};
const std::vector<BackoffReset>& backoffResets(const DurableClass& type);

} // namespace durable
