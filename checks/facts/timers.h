#pragma once

#include "checks/facts/durable_class.h"

namespace durable {

/// What becomes of an interval or a timeout.
struct TimerFate {
  enum class Verdict : uint8_t {
    Cleared,
    /// Code out of view may hold the handle.
    Unknown,
    Dropped,
    NeverCleared,
    /// Every clear leads to starting it again.
    OnlyRestarted,
    /// A `return` or a rejection gets past the clear.
    ClearSkipped,
    /// An entry point that can run twice replaces the handle while the timer is live.
    Overwritten,
  };

  Verdict verdict;
  Occurrence start;
  const Step* clear = nullptr;
  /// For `ClearSkipped`, the way out.
  const Step* exit = nullptr;
  /// The entry points that clear it for good.
  std::vector<const EntryPoint*> stoppers;

  bool leaks() const { return verdict > Verdict::Unknown; }
};

/// The step by which the timeout's callback sets the same timeout again, and the way there. Empty if it does
/// not.
Path renewalOf(const Step& timeout);
/// The timeout's callback sets it again on every path, so it is an interval by another spelling.
bool alwaysRenews(const DurableClass& type, const Step& timeout);

/// Start-up reaches the step whether or not there are sockets or work. Empty if not.
Occurrence onEveryWake(const DurableClass& type, const Step& step);

TimerFate fateOf(const DurableClass& type, const Step& timer);

} // namespace durable
