#pragma once

#include "checks/facts/alarms.h"

namespace durable {

/// An alarm that every wake sets.
struct StartUpArm {
  Occurrence arm;
  /// It asks for the pending alarm, but treats one that is due as absent.
  bool checksFirst;
};
/// The arms at start-up that displace a pending alarm or pile up. `hibernationMs` is how long an object
/// stays awake after a wake.
std::vector<StartUpArm> startUpArms(const DurableClass& type, double hibernationMs);

} // namespace durable
