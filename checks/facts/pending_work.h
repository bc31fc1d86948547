#pragma once

#include "checks/facts/durable_class.h"

namespace durable {

/// A place that starts one of the operations that keep-alive protects, and so bills.
struct PendingWork {
  enum class Kind : uint8_t { WaitUntil, Timer, ServiceCall, ObjectCall, ContainerMonitor };

  Kind kind;
  Location at;
  /// "an interval of 30 s".
  std::string description;
  /// It can still be pending when the event that started it is over.
  bool outlivesEvent;
};

/// One for each place, in the order of the source.
std::vector<PendingWork> pendingWorkOf(const DurableClass& type);

} // namespace durable
