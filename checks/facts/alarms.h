#pragma once

#include "checks/facts/jobs.h"

/// When alarms fire, and which handlers set them.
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
/// The same for a time that is kept for a later arm.
Delay delayUntil(const DurableClass& type, const Value& time);

/// Whether the arm is given a duration, or seconds since the epoch.
bool isInThePast(const Step& arm);

/// The calls of `setAlarm` itself, as opposed to a framework's scheduler.
std::vector<const Step*> rawArms(const DurableClass& type);
/// The arms that go round a framework which owns the alarm.
std::vector<const Step*> displacingArms(const DurableClass& type);

/// Whether the arm wakes the handler once.
bool wakes(const DurableClass& type, const Step& arm, const EntryPoint& handler);

/// The arm with which a caller's event leaves what it writes to the handler. Null if there is none.
const Step* armBeside(const DurableClass& type, const Step& write);
/// Whether a condition on the path depends on that.
bool asksAbout(const Path& path, const Place& cell);
bool asksAbout(const Path& path, Source source);

/// An arm by which a handler wakes itself again.
struct ReArm : Occurrence {
  /// Where the path turns off because something failed. Empty if it is also taken when all goes well.
  Location failure;
};

const std::vector<ReArm>& reArmsOf(const DurableClass& type, const EntryPoint& handler);

/// Whether some handler always sets its alarm again for less than that many milliseconds later.
bool wakesEvery(const DurableClass& type, double periodMs);

/// Whether `deleteAll()` also deletes the alarm wherever the class is deployed.
bool wipeDeletesAlarm(const DurableClass& type);

} // namespace durable
