#pragma once

#include "checks/facts/durable_class.h"

namespace durable {

/// Whether a value with these origins can be had again after a wake.
bool canBeGotBack(Origins origins);
/// Whether the guard is passed because the field is empty, or else because it is not.
bool testsPresence(const Guard& guard, const Place& field, bool isPresent);

/// What a field is for, as far as it tells whether anything is lost when the object leaves memory. Each
/// member of a record that start-up puts in a field counts as a field.
class FieldUse {
public:
  FieldUse(const DurableClass& type, const Place& field) : type_(type), field_(field) {}
  /// Of the field that a `Recall` step reads.
  static FieldUse of(const DurableClass& type, const Step& read);
  const Place& field() const { return field_; }

  std::vector<const Step*> reads() const;
  /// Some event fills it from storage, or from the sockets.
  bool isEverLoaded() const;

  /// `if (this.owner === id) this.owner = null` does right by an empty field, and
  /// `this.sessions.delete(socket)` names one without needing what is in it.
  bool onlyChanges(const Step& read) const;
  /// Its function takes the value from elsewhere where it can: by another `return`, or on the other side
  /// of `||` or `??`.
  bool hasOtherSource(const Step& read) const;
  /// The event fills the field before it reads it, or has another source or way for when it is empty.
  bool isRefilledFor(const Occurrence& read) const;
  /// The event goes on to replace what it read, so the field remembers only the last such event.
  bool isReplacedAfter(const Occurrence& read) const;

  /// The read asks about the field, or comes after a test that it is there.
  bool isTestedBy(const Occurrence& read) const;
  /// The branch whose condition the read is part of, in its own function or in one that asks that.
  const Step* branchOn(const Step& read) const;

protected:
  bool isField(const Step& step) const;
  bool fills(const Step& step) const;
  /// Some event sets that field back to nothing.
  bool isGivenUp(const Place& field) const;

  const DurableClass& type_;
  Place field_;

private:
  bool setsOneMember(const Step& step) const;
  /// It changes a part of the record in the object's own field, and a wake leaves no record there.
  bool needsRecord(const Step& step) const;
  bool isSkippedAfterWake(const Occurrence& read) const;
  bool onlyEmpties(const Step& step) const;
  bool onlyPrunes(const Step& read) const;
};

} // namespace durable
