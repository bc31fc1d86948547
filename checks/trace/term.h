#pragma once

#include "checks/trace/value.h"

#include <functional>

namespace durable {

/// How a value was computed: which steps produced it, and under which conditions. A condition is an
/// and/or/not tree of these, which a scenario can judge again once the whole class is traced.
struct Term {
  enum class Kind : uint8_t {
    Result,       // step: a read of storage or of a field, or a remote operation
    PendingAlarm, // what `getAlarm()` gives
    Failure,      // true if something threw; left: the promise, for a `.catch`
    Statement,    // left: the text of a prepared D1 statement; right: the list of its parameters
    Member,       // left, text
    Arithmetic,   // left, text, right; also `min`, `max`, `epoch`, `date` and `rest`
    Comparison,   // left, text, right
    Not,          // left
    And,          // left, right
    Or,           // left, right
    Fallback,     // left ?? right
    Either,       // left or right
    When,         // left, which is given only where `guards` hold and `step`, if any, is reached
    Overwrite,    // the same, for right as a variable's new value in place of left
    Variable,     // left: its values so far; guards: those of the read
  };

  Kind kind;
  std::string_view text;
  Value left;
  Value right;
  const Step* step = nullptr;
  const Guard* guards = nullptr;
  /// It is made of tests, and so is more than one test of its own truthiness.
  bool isTest = false;
  /// Equal for terms that compute alike.
  uint32_t hash = 0;
};

/// One leaf of a condition.
struct Comparison {
  Value left;
  /// `==`, `<` or `<=`; empty for the truthiness of `left`.
  std::string_view operation;
  Value right;

  bool comparesSize() const { return operation.starts_with('<'); }
  Sources sources() const { return left.origins.sources | right.origins.sources; }
};

using TestFilter = std::function<bool(const Comparison& test, bool holds)>;

/// Whether some leaf of the condition is wanted. It is told the outcome that leads towards `holds`.
bool anyTestIn(const Value& condition, bool holds, const TestFilter& wanted);

/// Calls `visit` once on each term that the value was computed from, its own included.
void forEachTermOf(const Value& value, const std::function<void(const Term&)>& visit);

} // namespace durable
