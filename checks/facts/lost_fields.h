#pragma once

#include "checks/facts/durable_class.h"

/// Fields that an object needs after a wake, and no longer has.
namespace durable {

struct LostField {
  enum class Form : uint8_t {
    NotStored,
    /// The handler is there to save or send it.
    NotFlushed,
    /// Another event loads or builds it, and the handler counts on that.
    NotSetUp,
  };

  /// Its path ends where a handler reads the field. Empty if the reader is a framework's own alarm.
  Occurrence read;
  /// Where an earlier event put something in it.
  Occurrence write;
  Form form = Form::NotStored;
  /// The other reads by such handlers.
  std::vector<const Step*> otherReads;
};
/// One for each field. `hibernationMs` is how long an idle object keeps its fields.
std::vector<LostField> lostFields(const DurableClass& type, double hibernationMs);

} // namespace durable
