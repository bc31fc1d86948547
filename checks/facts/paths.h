#pragma once

#include "checks/facts/conditions.h"

namespace durable {

/// The paths through a class that a scenario allows, across calls.
class Paths final : public Reachability {
public:
  /// Tells the conditions that are to count as settings, beyond the config's.
  using Excuse = std::function<bool(const Value& condition)>;

  /// Only the paths that have not yet come to a step that `goal` wants. What gets out of a function on
  /// those has missed the goal.
  Paths(const DurableClass& type, Scenario scenario, Search goal = {}, Excuse excuse = {});
  Paths(const Paths&) = delete;
  Paths& operator=(const Paths&) = delete;

  static const Paths& in(const DurableClass& type, Scenario scenario);

  /// Whether its own function can get to it.
  bool reaches(const Step& step) const override;
  bool allows(const Path& path) const;
  bool mayFulfil(const Value& promise) const override;
  bool mayReject(const Value& promise) const override;
  Truth truthOf(const Value& condition) const;
  bool mayPass(const Guard& guard) const { return conditions_.mayPass(guard); }
  /// Whether something other than a setting may keep a run from passing the guard.
  bool mayStopAt(const Guard& guard) const { return !truthOf(guard.condition).canBeMade[guard.holds]; }
  bool goesRound(const Loop& loop) const;
  /// Whether the function can throw, or give a promise that rejects.
  bool mayThrow(const Activation& code) const { return runOf(code).throws != nullptr; }

  /// The same search, kept to these paths.
  Search within(Search search) const;
  /// Whether every run of the function that ends without throwing comes to the goal, and some run does.
  bool must(const Activation& code) const;
  /// The same for the rest of the step's function.
  bool mustAfter(const Step& step) const;
  /// A `return`, `throw` or rejection that leaves the step's function without the goal. Null if there is
  /// none.
  const Step* exitAfter(const Step& step) const;

private:
  struct Run {
    std::vector<bool> reached;
    /// Of a function that is still being looked at, only the steps before this one are settled.
    size_t settled = 0;
    const Step* returns = nullptr;
    const Step* throws = nullptr;
    bool meetsGoal = false;
    bool isDone = false;
  };

  const Run& runOf(const Activation& code) const;
  void follow(const Step& start, bool isPast, const Paths& judge, Run& run) const;
  bool endsPath(const Step& step, Run& run) const;
  std::array<bool, 2> outcomesOf(const Step& step, const Paths& judge) const;
  bool leadsToGoal(const Step& branch, Step::Outcome outcome, bool inThisRound) const;
  bool mayMeetGoal(const Step& step) const;
  Run runAfter(const Step& step) const;

  const DurableClass& type_;
  Scenario scenario_;
  Search goal_;
  Excuse excuse_;
  Conditions conditions_{type_, scenario_, *this};
  mutable std::unordered_map<const Activation*, Run> runs_;
  mutable std::unordered_map<const Step*, bool> mayMeetGoal_;
};

/// Whether the step runs only once a remote operation has failed, or something has thrown.
bool followsFailure(const DurableClass& type, const Step& step);
/// Where the path turns off because of such a failure. Empty if it does not.
Location failureOn(const DurableClass& type, const Path& path);
/// Whether the path is taken only if the platform itself is not as it should be: neither success nor the
/// failure of a remote operation leads there.
bool isFallback(const DurableClass& type, const Path& path);
/// Whether the condition may end a chain of wakes: it asks for remaining work, for sockets, for a flag or a
/// deadline, or for something unknown. A check for a pending alarm ends no chain, nor does a setting, nor a
/// check that the object is set up.
bool mayEndChain(const DurableClass& type, const Guard& guard);
/// Whether two tests of one cell on the path rule each other out.
bool contradictsItself(const DurableClass& type, const Path& path);

} // namespace durable
