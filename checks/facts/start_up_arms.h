#pragma once

#include "checks/facts/alarms.h"

namespace durable {

/// An alarm that every wake sets.
struct StartUpArm {
  enum class Cause : uint8_t { Unchecked, TreatsDueAsAbsent, AddsSchedule };

  Cause cause;
  Occurrence arm;
};
/// The arms at start-up that displace a pending alarm or pile up. `hibernationMs` is how long an object
/// stays awake after a wake.
std::vector<StartUpArm> startUpArms(const DurableClass& type, double hibernationMs);

} // namespace durable
