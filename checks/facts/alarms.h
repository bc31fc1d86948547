#pragma once

#include "checks/facts/jobs.h"

/// Alarms that set themselves again, and alarms that start-up sets.
namespace durable {

/// The delay of an arm, in milliseconds, as far as it is known.
struct Delay {
  std::optional<double> shortest;
  std::optional<double> longest;
  /// It grows with a count.
  bool grows = false;
  /// It is a time that was read from storage.
  bool isStoredDeadline = false;

  /// "30 s", "10 s to 6 h", "a stored deadline".
  std::string describe() const;
};
Delay delayOf(const DurableClass& type, const Step& arm);

/// Whether the arm is given a duration, or seconds since the epoch.
bool isInThePast(const Step& arm);

/// The calls of `setAlarm` itself, as opposed to a framework's scheduler.
std::vector<const Step*> rawArms(const DurableClass& type);
/// The arms that go round a framework which owns the alarm.
std::vector<const Step*> displacingArms(const DurableClass& type);

/// The arms by which a handler wakes itself again.
std::vector<Occurrence> reArmsOf(const DurableClass& type, const EntryPoint& handler);

struct EndlessChain {
  enum class Cause : uint8_t { EveryPath, IdlenessOnlySlows, Spins };

  Cause cause;
  Occurrence reArm;
  /// The period while there is nothing to do.
  std::optional<double> period;
  /// The first arm. Empty if nothing in view sets one.
  Occurrence start;
};
std::vector<EndlessChain> endlessChains(const DurableClass& type);

struct StartUpArm {
  enum class Cause : uint8_t { Unchecked, TreatsDueAsAbsent, AddsSchedule };

  Cause cause;
  Occurrence arm;
};
/// The arms at start-up that displace a pending alarm or pile up. `hibernationMs` is how long an object
/// stays awake after a wake.
std::vector<StartUpArm> startUpArms(const DurableClass& type, double hibernationMs);

/// Whether `deleteAll()` also deletes the alarm wherever the class is deployed.
bool wipeDeletesAlarm(const DurableClass& type);

} // namespace durable
