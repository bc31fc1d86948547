#pragma once

#include "checks/facts/recovery.h"

/// Whether what a job needs in order to run again is there when it does.
namespace durable {

/// Input of a job that its watchdog cannot get back.
struct LostInput {
  enum class Form : uint8_t { OnlyInField, OnlyInArgument, StoredLate };

  Form form;
  /// Where the input is kept, passed or stored.
  const Step* origin;
  /// Where the restarted job needs it.
  const Step* use;
  Occurrence restart;
};
std::optional<LostInput> lostInputOf(const DurableClass& type, const Detachment& job);

} // namespace durable
