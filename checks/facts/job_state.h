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

/// A guard against running twice that stays set.
struct StuckFlag {
  /// Its path ends where the flag is set.
  Occurrence set;
  const Guard* check;
  /// In memory: the `await` whose rejection skips the reset.
  const Step* rejection = nullptr;
  const Step* reset = nullptr;
  /// In storage: the job whose watchdog it turns away.
  const Detachment* job = nullptr;
};
std::vector<StuckFlag> stuckFlags(const DurableClass& type, JobLimits limits);

} // namespace durable
