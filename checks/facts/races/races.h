#pragma once

#include "checks/facts/durable_class.h"

namespace durable {

/// A write on the strength of a read, with room for another event in between.
struct Race {
  enum class Form : uint8_t {
    /// It writes back what it read, changed, over what the other event wrote.
    WritesBack,
    /// It stores a value that beat the old one, over a better one from the other event.
    Overtakes,
    /// It empties a collection that the other event has added to.
    Empties,
    /// It marks as sent what the other event has changed and marked again.
    ClearsMark,
    /// It deletes a single value that the other event has replaced.
    DeletesSlot,
    /// It records that a remote operation is done, which the other event has begun too.
    ClaimsLate,
    /// It counts a remote operation against a limit that the other event has also found unreached.
    CountsLate,
    /// It takes a lock that the other event has also found free.
    LocksLate,
    /// It sends a value that is good for one use, such as a refresh token or a cursor, and stores the next
    /// one.
    SpendsTwice,
  };

  Form form;
  Place cell;
  /// The read, or the call that makes it.
  const Step* read;
  /// From the entry point to the suspension.
  Path wait;
  Occurrence write;
  /// The other event's change. Empty if that is a second run of the same code.
  Occurrence rival;
  /// Little is likely to come of it.
  bool isMild = false;
  /// The step of the write's path to blame.
  const Step* site = nullptr;
  /// Those of the same function's other races on the cell, as in each route of a `fetch`.
  std::vector<const Step*> otherSites;
};

using EntryFilter = std::function<bool(const EntryPoint&)>;

/// At most one for each cell and function that reads it, or for each cell and alarm handler. A race with a
/// method that is not called is mild.
std::vector<Race> races(const DurableClass& type, const EntryFilter& isCalled);

} // namespace durable
