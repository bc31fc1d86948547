#pragma once

#include "checks/facts/field_use.h"

namespace durable {

/// Finds the write that leaves something in a field for a later event. Each answer is empty if there is none.
class FieldWrites : public FieldUse {
public:
  explicit FieldWrites(const FieldUse& use) : FieldUse(use) {}

  /// What makes a write worth keeping.
  enum class Content : uint8_t {
    GivenByCaller,
    GivenOrMadeUp,
    Total,
    /// What later callers may be turned away for: a time, a key that has been seen, or a switch.
    Restriction,
    /// What is loaded from storage, or a helper that is built.
    SetUp,
  };
  /// A caller's. Empty if the field is meant to reset.
  Occurrence lasting(Content content = Content::GivenByCaller) const;
  /// One by which a caller adds to it and sets the alarm, and that stores nothing meanwhile.
  Occurrence unsavedAddition() const;
  /// The one that counts it up, if the read holds it against a position that a client or a server keeps.
  Occurrence positionFor(const Occurrence& read) const;
  /// One that puts a hibernatable socket in it, bare, wrapped or as a key. Empty if anything puts the sockets
  /// back.
  Occurrence ofSocket() const;
  /// The one that raises it as it sets the alarm, if the handler's read decides whether there is work to do.
  Occurrence markFor(const Occurrence& wake) const;

private:
  bool holds(const Step& write, Content content) const;
  bool isBuiltForHandlers(const Step& write) const;
  bool countsWorkInFlight() const;
  bool putsBack(const Step& write) const;
  bool isMeantToLapse() const;
  std::optional<double> windowOf(const Occurrence& write) const;
  bool isSetAtStartUp() const;
  bool belongsToWorkInFlight(const Occurrence& write) const;
  bool lastsOneEvent(const Occurrence& write) const;
};

} // namespace durable
