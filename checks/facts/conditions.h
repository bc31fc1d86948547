#pragma once

#include "checks/facts/cells.h"

namespace durable {

/// A situation in which a class's conditions are judged.
enum class Scenario : uint8_t {
  /// Nothing is assumed.
  Any,
  /// Nothing throws, and every remote operation succeeds.
  Succeeding,
  /// The same, and the object is set up, has no sockets and has no work left.
  Idle,
  /// The same as `Succeeding`, in a start-up that the object's own alarm has caused.
  Woken,
  /// The same as `Succeeding`, after `deleteAll()`.
  Wiped,
  /// Every remote operation rejects.
  Rejecting,
  /// Every request is answered with an error status.
  Refused,
};

inline bool isFailing(Scenario scenario) {
  return scenario >= Scenario::Rejecting;
}

/// What is known of a condition. A setting, such as a kill switch, may go either way, but unlike an unknown
/// condition it can be taken to go the way that is asked about.
struct Truth {
  /// Each is indexed by the outcome.
  std::array<bool, 2> may{true, true};
  std::array<bool, 2> canBeMade{false, false};

  static Truth certainly(bool outcome) { return {{!outcome, outcome}, {!outcome, outcome}}; }
  static Truth setting() { return {{true, true}, {true, true}}; }

  Truth operator!() const { return {{may[1], may[0]}, {canBeMade[1], canBeMade[0]}}; }
  Truth operator&&(Truth other) const {
    return {{may[0] || other.may[0], may[1] && other.may[1]},
            {canBeMade[0] || other.canBeMade[0], canBeMade[1] && other.canBeMade[1]}};
  }
  Truth operator||(Truth other) const { return !(!*this && !other); }
};

/// What judging a condition needs to know about the flow.
class Reachability {
public:
  virtual ~Reachability() = default;
  virtual bool reaches(const Step& step) const = 0;
  virtual bool mayFulfil(const Value& promise) const = 0;
  virtual bool mayReject(const Value& promise) const = 0;
};

/// Judges conditions in one scenario.
class Conditions {
public:
  Conditions(const DurableClass& type, Scenario scenario, const Reachability& flow)
      : type_(type), scenario_(scenario), flow_(flow) {}

  Truth truthOf(const Value& condition) const;
  bool mayPass(const Guard& guard) const;

private:
  /// One thing that a value may be.
  struct Possibility;
  using Possibilities = std::vector<Possibility>;

  Truth judge(const Term& term, const Value& value) const;
  Truth compare(const Term& comparison) const;
  Truth truthOf(const Possibility& possibility) const;
  std::vector<Value> alternativesOf(const Term& term) const;
  bool isGiven(const Term& term) const;
  bool replacesEarlier(const Term& overwrite, const Guard* known) const;
  Possibilities possibilitiesOf(const Value& value) const;
  Possibilities possibilitiesOfAtoms(const Value& value) const;
  Possibilities membersOf(const Term& member, const Value& value) const;
  Possibility settled(const Possibility& possibility) const;
  bool isEmpty(const Value& collection) const;

  const DurableClass& type_;
  Scenario scenario_;
  const Reachability& flow_;
  mutable std::unordered_map<const Term*, Truth> known_;
  /// The terms looked at for the current condition.
  mutable size_t looked_ = 0;
  mutable size_t depth_ = 0;
};

} // namespace durable
