#pragma once

#include "checks/facts/durable_class.h"

namespace durable {

/// Whether a value with these origins can be had again after a wake.
bool canBeGotBack(Origins origins);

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

  /// What makes a write worth keeping.
  enum class Content : uint8_t { GivenByCaller, GivenOrMadeUp, Total };
  /// A write by which a caller leaves something for a later event. Empty if the field is meant to reset.
  Occurrence lastingWrite(Content content = Content::GivenByCaller) const;
  /// The write that counts it up, if the read holds it against a position that a client or a server keeps.
  Occurrence positionFor(const Occurrence& read) const;
  /// A write that puts a hibernatable socket in it, bare or wrapped. Empty if anything puts the sockets back.
  Occurrence socketWrite() const;
  /// The write that raises it as it sets the alarm, if the handler's read decides whether there is work to
  /// do.
  Occurrence markFor(const Occurrence& wake) const;
  /// `if (this.owner === id) this.owner = null` does right by an empty field, and
  /// `this.sessions.delete(socket)` names one without needing what is in it.
  bool onlyChanges(const Step& read) const;
  /// The event fills the field before it reads it, or has another source or way for when it is empty.
  bool isRefilledFor(const Occurrence& read) const;
  /// The event goes on to replace what it read, so the field remembers only the last such event.
  bool isReplacedAfter(const Occurrence& read) const;

  /// The branch whose condition the read is part of, in its own function or in one that asks that.
  const Step* branchOn(const Step& read) const;

private:
  bool isSkippedAfterWake(const Occurrence& read) const;
  bool isField(const Step& step) const;
  bool fills(const Step& step) const;
  bool putsBack(const Step& write) const;
  bool isGivenUp(const Place& field) const;
  bool isMeantToLapse() const;
  bool expiresSoon(const Occurrence& write) const;
  bool onlyEmpties(const Step& step) const;
  bool onlyPrunes(const Step& read) const;
  bool isSetAtStartUp() const;
  bool belongsToWorkInFlight(const Occurrence& write) const;
  bool lastsOneEvent(const Occurrence& write) const;

  const DurableClass& type_;
  Place field_;
};

} // namespace durable
