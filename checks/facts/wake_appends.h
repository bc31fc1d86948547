#pragma once

#include "checks/facts/durable_class.h"

namespace durable {

/// A record that is added to storage each time the object wakes.
struct WakeAppend {
  /// Its path ends in the write.
  Occurrence write;
  /// The call that names the record, or else the write.
  const Step* site;
  /// The record's wake word, such as "stream/woken", if it has one.
  std::string_view event;
  /// From a function of `write.path` on to the arm that the append leads to. Empty if there is none.
  Path arm;
  /// Nothing stored stands between the append and the arm.
  bool armsUnconditionally = false;
};

std::vector<WakeAppend> wakeAppends(const DurableClass& type);

} // namespace durable
