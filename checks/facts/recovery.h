#pragma once

#include "checks/facts/hand_offs.h"

/// What is left of a detached job after a restart, and what picks it up.
namespace durable {

struct Progress {
  enum class Verdict : uint8_t {
    Checkpointed,
    /// It has no steps to save, or its storage goes to code out of view.
    NotApplicable,
    NothingSaved,
    /// Its loop only reads a stream that is already open, so no later operation protects it.
    NoFreshOperation,
  };
  Verdict verdict;
  Path checkpoint;
};
Progress progressOf(const Detachment& detachment);

struct Watchdog {
  enum class Verdict : uint8_t {
    Watched,
    /// Start-up resumes the job or marks it interrupted.
    RecoveredAtStartUp,
    /// Code out of view may do it.
    Unknown,
    NeverArmed,
    HandlerIgnoresJob,
    AlarmDeleted,
    /// The handler detaches the job again and sets no further alarm.
    NotRenewed,
  };
  Verdict verdict;
  /// The arm, the deletion, or what start-up does.
  const Step* step = nullptr;
  const EntryPoint* handler = nullptr;
  /// Where the handler or start-up runs the job again, if it does.
  Occurrence restart;

  bool isSound() const { return verdict <= Verdict::Unknown; }
};
Watchdog watchdogOf(const DurableClass& type, const Detachment& detachment);

} // namespace durable
