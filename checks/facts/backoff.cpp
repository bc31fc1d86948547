#include "checks/facts/backoff.h"

#include "checks/facts/alarms.h"
#include "checks/facts/guards.h"

namespace durable {
namespace {

using Kind = Atom::Kind;
using Cause = BackoffReset::Cause;

constexpr Effects changes{Effect::Write, Effect::Assign, Effect::Delete};

/// What the step puts in the counter. Unset if it leaves the counter alone.
Value valueGiven(const Step& step, const Place& counter) {
  if (!step.place || !step.place->sharesKeyWith(counter) || step.place->key != counter.key)
    return {};
  static const Atom zero{Kind::Number};
  if (step.is(Effect::Delete))
    return step.has(Trait::UsesSql) && !counter.member.empty() ? Value() : Value{&zero, 1};
  if (step.place->member == counter.member)
    return step.value;
  const Atom* record = step.place->member.empty() && !step.value.open && step.value.count == 1
                           ? step.value.find(Kind::Object)
                           : nullptr;
  const Value* slot = record ? record->object->slot(counter.member) : nullptr;
  return slot ? *slot : Value();
}

/// A count of zero, or a number that can only be the first of a series of delays in milliseconds.
bool isFresh(const Value& value) {
  constexpr double shortestDelay = 100;
  constexpr double longestFirstDelay = 30'000;
  const std::optional<double> number = !value.open && value.count == 1 ? value.least() : std::nullopt;
  return number == 0.0 || (number >= shortestDelay && number <= longestFirstDelay);
}

/// A value that says the work has moved on, as opposed to a cleared error or a timestamp.
bool isAdvance(const Value& value) {
  return value.origins.hasAny({Source::Incremented, Source::Remote, Source::Input}) ||
         !value.string().empty() || (value.has(Kind::Boolean) && value.truth() == true);
}

/// The deployed version against a remembered one, directly or through a helper that answers yes or no.
bool comparesVersions(const Guard& guard) {
  return guard.anyTest([](const Comparison& test, bool) {
    const Sources sources = test.left.origins.sources | test.right.origins.sources;
    return (!test.operation.empty() || test.left.has(Kind::Boolean)) && sources.has(Source::Version) &&
           sources.hasAny({Source::Stored, Source::Field}) && !sources.has(Source::Remote);
  });
}

class CounterJudge {
public:
  CounterJudge(const DurableClass& type, const Occurrence& reArm, const Place& counter, const Path& increment)
      : type_(type), reArm_(reArm), counter_(counter), increment_(increment) {}

  void addTo(std::vector<BackoffReset>& found) const {
    const Search resets{changes, [&](const Step& step) { return isFresh(valueGiven(step, counter_)); }};
    for (const EntryPoint* entry : {&type_.startUp(), reArm_.entry})
      for (const Path& path : findAll(stepsOf(*entry->code), resets))
        if (const std::optional<Cause> cause = judge(*entry, path))
          found.push_back({*cause, {entry, path}, &counter_, increment_.back(), reArm_});
  }

private:
  std::optional<Cause> judge(const EntryPoint& entry, const Path& reset) const {
    if (findGuard(reset, comparesVersions)) {
      const bool isLimited = findGuard(reset, [&](const Guard& guard) {
        return guard.form == Guard::Form::Enclosing && comparesAmount(type_, guard, {Source::Stored});
      });
      return isLimited ? std::nullopt : std::optional(Cause::NewVersion);
    }
    if (reset.back()->has(Trait::Implied))
      return std::nullopt;
    if (entry.role == Role::StartUp) {
      // A field's initial value is only a placeholder until it is loaded.
      const bool isBlind =
          reset.back()->place->isStored() && !findGuard(reset, [&](const Guard& guard) {
            return type_.sourcesBehind(guard.condition.origins).hasAny({Source::Stored, Source::Unresolved});
          });
      return isBlind ? std::optional(Cause::EveryWake) : std::nullopt;
    }
    if (hasOwnCondition(reset) ||
        std::ranges::any_of(reset, [](const Step* step) { return step->loop != nullptr; }))
      return std::nullopt;
    const std::vector<const Step*> after = stepsAfter(reset);
    const auto isIncrement = [&](const Step& step) { return step.at == increment_.back()->at; };
    const bool failureFollows =
        !findFirst(after, {changes, isIncrement}).empty() &&
        !findFirst(after, {{Effect::Remote},
                           anyStep,
                           [](const Step& step) { return step.isWaitedFor() && !step.isInCatch(); }})
             .empty();
    if (failureFollows)
      return advancesWork(reset, besideReset(reset)) ? std::nullopt : std::optional(Cause::BeforeAttempt);

    // A count of revivals, raised before the attempt, is spent for nothing if one clean pass zeroes it.
    std::vector<const Step*> round = stepsBefore(reset);
    const bool countsRevivals =
        !findGuard(increment_, isFailureGuard) && !findFirst(round, {changes, isIncrement}).empty();
    round.insert(round.end(), after.begin(), after.end());
    const bool goesOn =
        findFirst(round, {{Effect::Disarm}}).empty() && !findFirst(after, {{Effect::Arm}}).empty();
    return countsRevivals && goesOn && !advancesWork(reset, round) ? std::optional(Cause::AfterCleanPass)
                                                                   : std::nullopt;
  }

  /// A condition on stored state or on a result that the increment does not share, such as "no work remains".
  bool hasOwnCondition(const Path& reset) const {
    return findGuard(reset, [&](const Guard& guard) {
             const bool isShared = findGuard(increment_, [&](const Guard& other) {
               return other.at == guard.at && other.holds == guard.holds;
             });
             return !isShared && guard.condition.count > 0 && mayEndChain(type_, guard) &&
                    !guard.condition.origins.hasAny({Source::Remote, Source::Failure});
           }) != nullptr;
  }

  /// The steps of the reset's own function with no wait between them and it.
  static std::vector<const Step*> besideReset(const Path& reset) {
    std::vector<const Step*> beside;
    for (const Step* step : reset) {
      const auto& steps = step->owner->steps;
      for (const int direction : {-1, 1})
        for (size_t i = step->index + direction;
             i < steps.size() && !steps[i]->reach().hasAny(waits) && !steps[i]->isInCatch(); i += direction)
          beside.push_back(steps[i]);
    }
    return beside;
  }

  bool advancesWork(const Path& reset, const std::vector<const Step*>& steps) const {
    bool inSameWrite = false;
    if (const Atom* record = reset.back()->value.find(Kind::Object))
      inSameWrite =
          std::ranges::any_of(record->object->slots, [](const Slot& slot) { return isAdvance(slot.value); });
    const auto advances = [&](const Step& step) {
      if (!step.place || !valueGiven(step, counter_).isUnset() || step.isInCatch() ||
          !type_.isDurable(*step.place))
        return false;
      return step.is(Effect::Assign) ? isAdvance(step.value) || step.name.empty()
                                     : !step.place->sharesKeyWith(counter_) && !step.value.has(Kind::Time);
    };
    return inSameWrite || !findFirst(steps, {changes, advances}).empty();
  }

  const DurableClass& type_;
  const Occurrence& reArm_;
  const Place& counter_;
  const Path& increment_;
};

std::vector<BackoffReset> findResets(const DurableClass& type) {
  std::vector<BackoffReset> found;
  for (const EntryPoint& handler : type.entries()) {
    std::set<const Place*> judged;
    for (const Occurrence& reArm : handler.isWake() ? reArmsOf(type, handler) : std::vector<Occurrence>()) {
      std::vector<const Place*> consulted = type.placesBehind(reArm.step().value.origins);
      findGuard(reArm.path, [&](const Guard& guard) {
        if (findGuard(reArm.path, isFailureGuard) && comparesAmount(type, guard, {Source::Stored}))
          std::ranges::copy(type.placesBehind(guard.condition.origins), std::back_inserter(consulted));
        return false;
      });
      for (const Place* counter : consulted) {
        if (counter->key.empty() || !judged.insert(counter).second || !type.isDurable(*counter))
          continue;
        const Path increment =
            findFirst(stepsOf(*handler.code),
                      {changes, [&](const Step& step) {
                         const Value given = valueGiven(step, *counter);
                         return given.origins.has(Source::Incremented) && !given.has(Kind::Object) &&
                                std::ranges::count(type.placesBehind(given.origins), counter) > 0;
                       }});
        if (!increment.empty())
          CounterJudge(type, reArm, *counter, increment).addTo(found);
      }
    }
  }
  return found;
}

} // namespace

const std::vector<BackoffReset>& backoffResets(const DurableClass& type) {
  return type.cached<std::vector<BackoffReset>>("", [&] { return findResets(type); });
}

} // namespace durable
