#pragma once

#include "checks/facts/claims.h"
#include "checks/facts/races/races.h"
#include "checks/facts/races/stale_reads.h"

namespace durable {

/// Two of these can be under way at once.
bool isRepeatable(const Occurrence& way);

/// Judges one write that comes after a stale read.
class Suspect {
public:
  Suspect(const DurableClass& type, const EntryFilter& isCalled, const StaleUse& stale, Occurrence write);

  /// It is told which reads were counted, since the looser counts bear out only one form each.
  std::optional<Race> race(StaleReads::Counted counted) const;

private:
  Race raceOf(Race::Form form, Occurrence rival = {}, bool isMild = false) const;
  const std::vector<Mark>& claims() const;
  /// The remote calls that the event waits for between the read and the write, the read's own included.
  const std::vector<Path>& calls() const;
  bool isKeptOut(const Occurrence& other) const;
  /// A wanted change of the cell by another event that can get in. An alarm beside a job is its watchdog.
  Occurrence rival(const StepFilter& wanted, const std::function<bool(const Occurrence&)>& suits = {}) const;

  // In lost_updates.cpp.
  bool accumulates(const Occurrence& write) const;
  bool isBrief() const;
  bool waitsOnlyOnce() const;
  std::optional<Race> lostChange() const;
  std::optional<Race> lostMember() const;
  std::optional<Race> lostSwitch() const;
  std::optional<Race> lostLead() const;
  std::optional<Race> lostMark() const;
  std::optional<Race> lostAddition() const;

  // In repeated_work.cpp.
  bool isKeyedByRequest(const Step& operation) const;
  bool mustHappenOnce(const Path& call, const Mark& mark, const Guard& check) const;
  bool isDetour(const Step& call) const;
  std::optional<Race> lateClaim() const;
  std::optional<Race> lateCount() const;
  std::optional<Race> lateLock() const;
  std::optional<Race> doubleSpend() const;

  const DurableClass& type_;
  const EntryFilter& isCalled_;
  const StaleUse& stale_;
  Occurrence write_;
  Place cell_;
  Path wait_;
  mutable std::optional<std::vector<Mark>> claims_;
  mutable std::optional<std::vector<Mark>> flags_;
  mutable std::optional<std::vector<Path>> calls_;
};

} // namespace durable
