#pragma once

#include "checks/facts/hand_offs.h"
#include "checks/facts/timers.h"
#include "checks/platform/packages.h"

/// Things that stay pending and so hold an object in memory.
namespace durable {

/// A deadline that stays pending after the work that it bounds has ended.
struct StrayTimeout {
  enum class Form : uint8_t { RaceLoser, AbortTimer, AbortSignal, PromiseDeadline };

  Form form;
  /// The timer or the sleep.
  const Step* timer;
  /// The timer, or the call that races a shared sleep helper.
  const Step* site;
  double delayMs;
  TimerFate fate;
};
/// By default, a shorter timeout is not worth reporting.
constexpr double longTimeoutSeconds = 60;
std::vector<StrayTimeout> strayTimeouts(const DurableClass& type, double shortestMs);

/// What keeps a class with hibernatable sockets from hibernating.
struct HibernationBlocker {
  enum class Form : uint8_t { Interval, RenewingTimeout, AcceptedSocket, LibraryTimer };

  Form form;
  Occurrence cause;
  const TimerOwner* library = nullptr;
};
std::vector<HibernationBlocker> hibernationBlockers(const DurableClass& type);

/// For each `waitUntil` whose promise cannot settle: the way from it to that promise.
std::vector<std::pair<const Step*, Path>> unsettledWaits(const DurableClass& type);

} // namespace durable
