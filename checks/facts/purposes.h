#pragma once

#include "checks/facts/alarms.h"

/// What an object's one alarm is set for.
namespace durable {

/// A cell that the alarm handler consults.
struct Duty {
  const Place* cell;
  /// Where the handler asks about it.
  Path test;
  /// It holds a time, which the handler compares with the clock or sets the next alarm for.
  bool isDeadline = false;
};

/// An event that sets the alarm, and what it leaves for the handler.
struct Purpose {
  /// What it does about an alarm that is pending.
  enum class Care : uint8_t { Overwrites, LeavesAny, KeepsEarlier };

  Occurrence arm;
  Delay delay;
  Care care;
  /// What it stores or keeps.
  std::vector<const Step*> writes;
  /// The duties whose cells it fills.
  std::vector<const Duty*> duties;
};

Purpose::Care careOn(const Path& arm);
/// It adds one of several rows, keys or elements.
bool addsItem(const Step& write);

/// It only removes things, which does little harm by being late.
inline bool onlyCleans(const EntryPoint& handler) {
  return !handler.code->effects.hasAny({Effect::Remote, Effect::Send, Effect::Write});
}

class Purposes {
public:
  Purposes(const DurableClass& type, const EntryPoint& handler);
  Purposes(const Purposes&) = delete;
  Purposes& operator=(const Purposes&) = delete;

  const std::vector<Duty>& duties() const { return duties_; }
  /// The members of records that the handler holds against the clock. A whole record is one of `duties`.
  const std::vector<Duty>& members() const { return members_; }
  const std::vector<Purpose>& all() const { return purposes_; }
  /// Whether the event has the cell in mind: it tests it on the way, or certainly changes it.
  bool attendsTo(const Occurrence& event, const Place& cell) const;

private:
  void addDuty(const Place& cell, const Path& test, bool isDeadline);
  void addMembers(const Path& test);
  void addPurpose(Occurrence arm);

  const DurableClass& type_;
  std::vector<Duty> duties_;
  std::vector<Duty> members_;
  /// Of each key, table or field in `duties_`.
  std::map<std::pair<const void*, std::string_view>, size_t> positions_;
  std::vector<Purpose> purposes_;
  mutable std::map<std::pair<Path, const Place*>, bool> attends_;
};

} // namespace durable
