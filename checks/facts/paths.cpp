#include "checks/facts/paths.h"

namespace durable {
namespace {

using Kind = Atom::Kind;
using Outcome = Step::Outcome;

/// `cell === "drawn"`, with the outcome that a guard needs of it.
struct Equality {
  Place cell;
  std::string_view constant;
  bool holds;
};

std::optional<Equality> equalityIn(const DurableClass& type, const Guard& guard) {
  bool holds = guard.holds;
  const Term* term = guard.condition.term;
  // A predicate with one `return` stands for what that gives.
  for (; term && (term->kind == Term::Kind::Not || (term->kind == Term::Kind::When && !term->guards));
       term = term->left.term)
    holds = holds != (term->kind == Term::Kind::Not);
  if (!term || guard.form == Guard::Form::PossibleExit || term->text != "==" || !term->right.constant() ||
      !term->right.first->isExactString() || term->left.origins.places().empty())
    return std::nullopt;
  // A field and the key that it is loaded from are one cell.
  const Place* cell = term->left.origins.places()[0];
  const std::vector<const Place*>& behind = type.placesBehind(term->left.origins);
  const auto stored = std::ranges::find_if(behind, &Place::isStored);
  return Equality{memberOf(stored == behind.end() ? *cell : **stored, cell->member), term->right.string(),
                  holds};
}

/// `list.length > 0`, or `list.length`.
bool asksIfAny(const Value& condition) {
  const Term* test = condition.term;
  if (!test || test->kind != Term::Kind::Comparison ||
      !(test->text.empty() || (test->text == "<" && test->left.least() == 0.0)))
    return false;
  const Term* count = (test->text.empty() ? test->left : test->right).term;
  return count && count->kind == Term::Kind::Member && count->text == "length";
}

} // namespace

Paths::Paths(const DurableClass& type, Scenario scenario, Search goal, Excuse excuse)
    : type_(type), scenario_(scenario), goal_(std::move(goal)), excuse_(std::move(excuse)) {}

const Paths& Paths::in(const DurableClass& type, Scenario scenario) {
  return *type.cached<std::shared_ptr<Paths>>(std::string(1, static_cast<char>(scenario)),
                                              [&] { return std::make_shared<Paths>(type, scenario); });
}

Truth Paths::truthOf(const Value& condition) const {
  const Truth truth = conditions_.truthOf(condition);
  // With no value at all, the code that would give one is not reached, and nothing more can be said.
  return truth.may[0] || truth.may[1] ? truth : Truth();
}

bool Paths::reaches(const Step& step) const {
  if (step.timing == Timing::Handler && !step.successors)
    return !step.findGuard([&](const Guard& guard) { return !mayPass(guard); });
  const Run& run = runOf(*step.owner);
  return step.index >= run.settled || run.reached[step.index];
}

bool Paths::allows(const Path& path) const {
  return std::ranges::all_of(path, [&](const Step* step) { return reaches(*step); });
}

Search Paths::within(Search search) const {
  search.follow = [this, follow = std::move(search.follow)](const Step& step) {
    return follow(step) && reaches(step);
  };
  return search;
}

bool Paths::mayFulfil(const Value& promise) const {
  const auto fails = [&](const Atom& atom) {
    const Step* step = promisedStep(atom);
    if (!step || (atom.kind == Kind::Pending && atom.flag) || step->has(Trait::Raced))
      return false;
    if (step->is(Effect::Remote))
      return scenario_ == Scenario::Rejecting;
    return step->is(Effect::Call) && step->callee && !runOf(*step->callee).returns;
  };
  return !isFailing(scenario_) || std::ranges::none_of(promise.atoms(), fails);
}

bool Paths::mayReject(const Value& promise) const {
  const auto rejects = [&](const Atom& atom) {
    const Step* step = promisedStep(atom);
    return step && !(atom.kind == Kind::Pending && atom.flag) && step->callee &&
           (runOf(*step->callee).throws || !runOf(*step->callee).isDone);
  };
  if (scenario_ != Scenario::Refused)
    return scenario_ == Scenario::Any || scenario_ == Scenario::Rejecting;
  return std::ranges::any_of(promise.atoms(), rejects);
}

bool Paths::goesRound(const Loop& loop) const {
  for (const Step* step : stepsOf(*loop.head->owner).subspan(loop.head->index))
    for (const Step::Edge* edge = step->successors; edge; edge = edge->next)
      if (Run past;
          edge->to == loop.head && reaches(*step) && !endsPath(*step, past) &&
          (edge->outcome == Outcome::Any || outcomesOf(*step, *this)[edge->outcome == Outcome::Holds]))
        return true;
  return false;
}

bool Paths::mayMeetGoal(const Step& step) const {
  if (!step.reach().hasAny(goal_.effects))
    return false;
  const auto [entry, isNew] = mayMeetGoal_.try_emplace(&step);
  if (isNew)
    entry->second = durable::reaches(step, goal_);
  return entry->second;
}

bool Paths::leadsToGoal(const Step& branch, Outcome outcome, bool inThisRound) const {
  std::vector<const Step*> open;
  std::vector<bool> seen(branch.owner->steps.size());
  const auto goOn = [&](const Step& from, Outcome only) {
    for (const Step::Edge* edge = from.successors; edge; edge = edge->next)
      if ((only == Outcome::Any || edge->outcome == only) && !seen[edge->to->index] &&
          (!inThisRound || edge->to->index > from.index)) {
        seen[edge->to->index] = true;
        open.push_back(edge->to);
      }
  };
  goOn(branch, outcome);
  for (size_t next = 0; next < open.size();) {
    const Step& step = *open[next++];
    type_.effort().spend(Effort::perVisit);
    if (mayMeetGoal(step))
      return true;
    goOn(step, Outcome::Any);
  }
  return false;
}

/// Whether a branch or an `await` may fail, and whether it may hold.
std::array<bool, 2> Paths::outcomesOf(const Step& step, const Paths& judge) const {
  if (step.is(Effect::Await))
    return {mayReject(step.value), mayFulfil(step.value)};
  Truth truth = judge.truthOf(step.value);
  // A batch that fails has something in it.
  const auto sends = [](const Guard& guard, const Step& it) {
    return guard.holds && it.reach().has(Effect::Remote);
  };
  if (isFailing(scenario_) && truth.may[1] && asksIfAny(step.value) && encloses(step, sends))
    return {false, true};
  if (truth.may[0] && truth.may[1] && excuse_ && excuse_(step.value))
    truth = Truth::setting();
  if (goal_.effects.empty() || (!truth.canBeMade[0] && !truth.canBeMade[1]) || truth.may[0] != truth.may[1])
    return truth.may;
  // A setting is taken to be on the side of the goal. But a loop ends some time.
  if (step.loop && step.at == step.loop->at)
    return truth.may;
  for (const bool inThisRound : {false, true})
    if (const std::array leads{leadsToGoal(step, Outcome::Fails, inThisRound),
                               leadsToGoal(step, Outcome::Holds, inThisRound)};
        leads[0] != leads[1])
      return truth.canBeMade[leads[1] ? 1 : 0] ? leads : truth.may;
  return truth.may;
}

bool Paths::endsPath(const Step& step, Run& run) const {
  if (step.is(Effect::Throw) || step.is(Effect::Reject)) {
    // The platform gives up on a handler that keeps throwing, so a throw for a stored reason ends a chain.
    const Origins reason = step.guards ? step.guards->condition.origins : Origins();
    if (scenario_ == Scenario::Idle && step.is(Effect::Throw) && step.throwsAfter &&
        reason.has(Source::Stored) && !reason.has(Source::Remote))
      run.returns = &step;
    // What only stands for any throw is not taken to happen on the way to a goal.
    return step.has(Trait::Speculative) ? scenario_ != Scenario::Any || !goal_.effects.empty()
                                        : scenario_ != Scenario::Any && !isFailing(scenario_);
  }
  if (!step.reach().hasAny(goal_.effects) || !goal_.follow(step))
    return false;
  if (goal_.effects.has(step.effect) && goal_.accept(step))
    return run.meetsGoal = true;
  if (!step.callee)
    return false;
  const Run& inner = runOf(*step.callee);
  run.meetsGoal |= inner.meetsGoal;
  return inner.isDone && inner.meetsGoal && !inner.returns && !inner.throws;
}

/// Marks what `start` leads to. Steps are in the order of execution, so only a loop takes another pass.
void Paths::follow(const Step& start, bool isPast, const Paths& judge, Run& run) const {
  const std::span<const Step* const> steps = stepsOf(*start.owner);
  run.reached.assign(steps.size(), false);
  run.reached[start.index] = true;
  std::vector<bool> done(steps.size());
  // A `finally` goes on with the jump that led into it.
  std::vector<const Step*> jumps(steps.size());
  for (size_t index = start.index; index < steps.size();) {
    const Step& step = *steps[index++];
    run.settled = std::max(run.settled, index);
    type_.effort().spend(1);
    if (!run.reached[step.index] || done[step.index])
      continue;
    done[step.index] = true;
    if (!(isPast && &step == &start) && endsPath(step, run))
      continue;
    const bool jumpsHere = Effects{Effect::Return, Effect::Throw, Effect::Reject}.has(step.effect);
    const Step* jump = jumpsHere ? &step : jumps[step.index];
    const bool isThrown = jump && !jump->is(Effect::Return);
    const Value promise = step.is(Effect::Return) ? step.argument(0) : Value();
    if (step.returnsAfter && !run.returns && mayFulfil(promise))
      run.returns = jump ? jump : &step;
    if (!run.throws &&
        (step.throwsAfter ? isThrown : step.returnsAfter && promise.count > 0 && mayReject(promise)))
      run.throws = jump;
    const bool forks = step.is(Effect::Branch) || step.is(Effect::Await);
    const std::array<bool, 2> outcomes = forks ? outcomesOf(step, judge) : std::array{true, true};
    for (const Step::Edge* edge = step.successors; edge; edge = edge->next)
      if (edge->outcome == Outcome::Any || outcomes[edge->outcome == Outcome::Holds]) {
        const uint32_t next = edge->to->index;
        run.reached[next] = true;
        jumps[next] = jump && !(jumps[next] && !isThrown) ? jump : jumps[next];
        index = done[next] ? index : std::min<size_t>(index, next);
      }
  }
  run.settled = steps.size();
  run.isDone = true;
}

const Paths::Run& Paths::runOf(const Activation& code) const {
  const auto [entry, isNew] = runs_.try_emplace(&code);
  Run& run = entry->second;
  if (isNew)
    follow(*code.steps.front(), false, *this, run);
  return run;
}

Paths::Run Paths::runAfter(const Step& step) const {
  Run run;
  follow(step, true, in(type_, scenario_), run);
  return run;
}

bool Paths::must(const Activation& code) const {
  return code.effects.hasAny(goal_.effects) && runOf(code).meetsGoal && !runOf(code).returns;
}

bool Paths::mustAfter(const Step& step) const {
  if (!step.owner->effects.hasAny(goal_.effects))
    return false;
  const Run run = runAfter(step);
  return run.meetsGoal && !run.returns;
}

const Step* Paths::exitAfter(const Step& step) const {
  const Run run = runAfter(step);
  return run.throws ? run.throws : run.returns;
}

bool followsFailure(const DurableClass& type, const Step& step) {
  return step.isInCatch() || (!Paths::in(type, Scenario::Succeeding).reaches(step) &&
                              Paths::in(type, Scenario::Any).reaches(step));
}

Location failureOn(const DurableClass& type, const Path& path) {
  const Paths& succeeding = Paths::in(type, Scenario::Succeeding);
  for (const Step* step : path)
    if (followsFailure(type, *step)) {
      const Guard* turn = step->findGuard([&](const Guard& guard) { return !succeeding.mayPass(guard); });
      return turn ? turn->at : step->at;
    }
  return {};
}

bool isFallback(const DurableClass& type, const Path& path) {
  return std::ranges::none_of(std::array{Scenario::Succeeding, Scenario::Rejecting, Scenario::Refused},
                              [&](Scenario it) { return Paths::in(type, it).allows(path); });
}

bool mayEndChain(const DurableClass& type, const Guard& guard) {
  return guard.testsFailure() ? guard.holds : Paths::in(type, Scenario::Idle).mayStopAt(guard);
}

bool contradictsItself(const DurableClass& type, const Path& path) {
  std::vector<Equality> known;
  for (const Step* step : path) {
    const size_t outer = known.size();
    for (const Guard* guard = step->guards; guard; guard = guard->outer)
      if (const std::optional<Equality> test = equalityIn(type, *guard)) {
        for (const Equality& earlier : std::span(known).first(outer))
          if (earlier.cell.overlaps(test->cell) && earlier.cell.member == test->cell.member &&
              (earlier.constant == test->constant ? earlier.holds != test->holds
                                                  : earlier.holds && test->holds))
            return true;
        known.push_back(*test);
      }
    // What is written on the way may have changed the answer.
    const std::vector<const Step*> before = known.empty() ? Path() : stepsBefore(*step);
    std::erase_if(known, [&](const Equality& it) {
      const auto changes = [&](const Step& write) {
        return changeBy(write, it.cell) || (write.place && write.place->member == it.cell.member);
      };
      return reaches(before, {stateChanges, changes});
    });
  }
  return false;
}

} // namespace durable
