#pragma once

#include "checks/facts/timers.h"

namespace durable {

/// A deadline that stays pending after the work that it bounds has ended.
struct StrayTimeout {
  enum class Form : uint8_t { RaceLoser, AbortTimer, AbortSignal, PromiseDeadline };

  Form form;
  /// The timer or the sleep.
  const Step* timer;
  /// The timer, or the call that races a shared sleep helper.
  const Step* site;
  TimerFate fate;
};
/// By default, a shorter timeout is not worth reporting.
constexpr double longTimeoutSeconds = 60;
std::vector<StrayTimeout> strayTimeouts(const DurableClass& type, double shortestMs);

} // namespace durable
