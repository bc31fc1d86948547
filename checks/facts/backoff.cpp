#include "checks/facts/backoff.h"

#include "checks/facts/alarms.h"
#include "checks/facts/hosting.h"
#include "checks/facts/tries.h"

#include <iterator>

namespace durable {
namespace {

using Kind = Atom::Kind;
using Cause = BackoffReset::Cause;

/// What the step puts in the counter. Unset if it leaves the counter alone.
Value valueGiven(const Step& step, const Place& counter) {
  static const Atom zero{Kind::Number};
  const std::optional<Change> change =
      step.place && step.place->key == counter.key ? changeBy(step, counter) : std::nullopt;
  if (change && step.is(Effect::Delete))
    return step.has(Trait::UsesSql) && !counter.member.empty() ? Value() : Value{&zero, 1};
  return change && change->kind != Change::Kind::Add ? change->value : Value();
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

bool isTestForZero(const Comparison& test) {
  return test.operation == "==" && test.right.constant() && test.right.truth() == false;
}

/// It waits for an amount to be reached, and not only for there to be none.
bool hasThreshold(const DurableClass& type, const Guard& guard) {
  return comparesAmount(type, guard) && guard.anyTest([](const Comparison& test, bool) {
    return !test.operation.empty() && !isTestForZero(test);
  });
}

/// The deployed version against a remembered one. A variable that is only ever stored and compared, and is
/// given no value in the config, is set by the deploy.
bool comparesVersions(const DurableClass& type, const Guard& guard) {
  const auto isVersion = [&](const Value& value) {
    const Atom* variable = value.find(Kind::Binding);
    return value.origins.has(Source::Version) ||
           (variable && std::ranges::none_of(type.hostings, [&](const Hosting* it) {
              return static_cast<bool>((*it->environment->table)["vars"][variable->text]);
            }));
  };
  return guard.anyTest([&](const Comparison& test, bool) {
    return test.operation == "==" && (isVersion(test.left) || isVersion(test.right)) &&
           test.sources().hasAny({Source::Stored, Source::Field}) && !test.sources().has(Source::Remote);
  });
}

bool isStoredLimit(const DurableClass& type, const Guard& guard) {
  return guard.form == Guard::Form::Enclosing && comparesAmount(type, guard) &&
         guard.condition.origins.has(Source::Stored);
}

class CounterJudge {
public:
  CounterJudge(const DurableClass& type, const Occurrence& reArm, const Place& counter, const Path& increment)
      : type_(type), reArm_(reArm), counter_(counter), increment_(increment) {}

  void addTo(std::vector<BackoffReset>& found) const {
    const Search resets{stateChanges, [&](const Step& step) { return isFresh(valueGiven(step, counter_)); }};
    for (const EntryPoint* entry : {&type_.startUp(), reArm_.entry})
      for (const Path& path : findAll(stepsOf(*entry->code), resets))
        if (const std::optional<Cause> cause = judge(*entry, path))
          found.push_back({*cause, {entry, path}, placeOf(path), &counter_, increment_.back(), reArm_});
    // A new version's first event of any kind will do.
    for (const Step* write : Cells::of(type_).changersOf(counter_)) {
      const Location chosen = resetWithin(*write);
      for (const Occurrence& way :
           chosen || resets.accept(*write) ? type_.waysTo(*write) : std::vector<Occurrence>())
        if (chosen || (way.entry->isAskedFor() && followsDeploy(way.path) && !isLimited(way.path)))
          found.push_back({Cause::NewVersion, way, chosen ? chosen : placeOf(way.path), &counter_,
                           increment_.back(), reArm_});
    }
  }

private:
  /// A helper that stores the raised count too is not where the reset is chosen.
  Location placeOf(const Path& reset) const {
    const Step& source = sourceOfValue(reset);
    const auto isOwn = [&](const Step* step) {
      return std::ranges::count(increment_, step->at, &Step::at) == 0;
    };
    const auto own = std::find_if(reset.rbegin(), reset.rend(), isOwn);
    return isOwn(&source) || own == reset.rend() ? source.at : (*own)->at;
  }

  /// `changed ? 0 : stored.count` resets the count, although what stores the result comes later.
  Location resetWithin(const Step& write) const {
    Location at;
    const auto visit = [&](const Term& term) {
      const Value& given = term.kind == Term::Kind::Overwrite ? term.right : term.left;
      const Value& count = given.option(counter_.member) ? *given.option(counter_.member) : given;
      bool resets = term.kind != Term::Kind::Variable && count.greatest() == 0.0 && isFresh(count) &&
                    term.guards && comparesVersions(type_, *term.guards);
      for (const Guard* guard = term.guards; guard && resets; guard = guard->outer)
        resets = !isStoredLimit(type_, *guard);
      at = resets ? term.guards->at : at;
    };
    forEachTermOf(valueGiven(write, counter_), visit);
    forEachTermOf(write.value.has(Kind::Object) && write.place->key == counter_.key ? write.value : Value(),
                  visit);
    return at;
  }

  bool followsDeploy(const Path& reset) const {
    return findGuard(reset, [&](const Guard& it) { return comparesVersions(type_, it); });
  }

  bool isLimited(const Path& reset) const {
    return findGuard(reset, [&](const Guard& it) { return isStoredLimit(type_, it); });
  }

  std::optional<Cause> judge(const EntryPoint& entry, const Path& reset) const {
    if (followsDeploy(reset))
      return isLimited(reset) ? std::nullopt : std::optional(Cause::NewVersion);
    if (entry.role == Role::StartUp) {
      // A field's initial value is only a placeholder until it is loaded.
      const bool isBlind =
          reset.back()->place->isStored() && !findGuard(reset, [&](const Guard& guard) {
            return type_.sourcesBehind(guard.condition.origins).hasAny({Source::Stored, Source::Unresolved});
          });
      return isBlind ? std::optional(Cause::EveryWake) : std::nullopt;
    }
    if (followsOwnRevival(reset))
      return advancesWork(reset, stepsAround(reset)) ? std::nullopt : std::optional(Cause::AfterCleanPass);
    if (hasOwnCondition(reset) ||
        std::ranges::any_of(reset, [](const Step* step) { return step->loop != nullptr; }))
      return std::nullopt;
    const std::vector<const Step*> after = stepsAfter(reset);
    const auto isIncrement = [&](const Step& step) { return step.at == increment_.back()->at; };
    const bool failureFollows = reaches(after, {stateChanges, isIncrement}) &&
                                reaches(after, {{Effect::Remote}, anyStep, isOnMainPath});
    // To delete the record that holds the count is to be done with that piece of work.
    if (reset.back()->is(Effect::Delete) && !counter_.member.empty())
      return std::nullopt;
    if (failureFollows)
      return advancesWork(reset, besideReset(reset)) ? std::nullopt : std::optional(Cause::BeforeAttempt);

    // A count of revivals, raised before the attempt, is spent for nothing if one clean pass zeroes it.
    const std::vector<const Step*> round = stepsAround(reset);
    const bool countsRevivals =
        !failureOn(type_, increment_) && reaches(stepsBefore(reset), {stateChanges, isIncrement});
    const bool goesOn =
        !reaches(round, {{Effect::Disarm}}) && reaches(after, {{Effect::Arm, Effect::RelayedArm}});
    return countsRevivals && goesOn && !advancesWork(reset, round) ? std::optional(Cause::AfterCleanPass)
                                                                   : std::nullopt;
  }

  /// All that the reset waits for is in memory, and the run that counted a revival raises a flag of it
  /// itself.
  bool followsOwnRevival(const Path& reset) const {
    const auto isRaisedByRevival = [&](const Place* flag) {
      const auto raises = [&](const Step& it) { return it.place == flag && it.value.truth() == true; };
      return reaches(stepsAfter(increment_),
                     Paths::in(type_, Scenario::Succeeding).within({{Effect::Assign}, raises}));
    };
    bool waitsForFlag = false;
    const auto waitsForMore = [&](const Guard& guard) {
      if (isSharedWithIncrement(guard) || skipsNeedlessReset(guard))
        return false;
      const Places flags = guard.condition.origins.places();
      waitsForFlag |= guard.form == Guard::Form::Enclosing && std::ranges::any_of(flags, isRaisedByRevival);
      return std::ranges::any_of(flags, [&](const Place* it) { return type_.isDurable(*it); }) ||
             guard.condition.origins.has(Source::Counted) || hasThreshold(type_, guard);
    };
    return !failureOn(type_, increment_) && !findGuard(reset, waitsForMore) && waitsForFlag;
  }

  bool isSharedWithIncrement(const Guard& guard) const {
    return findGuard(increment_,
                     [&](const Guard& other) { return other.at == guard.at && other.holds == guard.holds; });
  }

  /// `if (count !== 0)` only saves a write.
  bool skipsNeedlessReset(const Guard& guard) const {
    const Places places = guard.condition.origins.places();
    return std::ranges::all_of(places, &Place::isStored) && !hasThreshold(type_, guard) &&
           guard.anyTest([&](const Comparison& test, bool holds) {
             return !holds && isTestForZero(test) &&
                    std::ranges::count(test.left.origins.places(), &counter_);
           });
  }

  /// A condition on stored state or on a result that the increment does not share, such as "no work remains".
  bool hasOwnCondition(const Path& reset) const {
    return findGuard(reset, [&](const Guard& guard) {
             return !isSharedWithIncrement(guard) && !guard.testsFailure() && mayEndChain(type_, guard) &&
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
    // What a failure writes too, such as the record's owner, is no sign of progress.
    const auto movesOn = [&](const Slot& slot) {
      const Value* onFailure = increment_.back()->value.option(slot.name);
      // Nor is a status that says the attempt has begun, and that its failure replaces.
      const bool isPhase = onFailure && !onFailure->string().empty() && !slot.value.string().empty() &&
                           reaches(stepsAfter(reset), {{Effect::Remote}, anyStep, isOnMainPath});
      return isAdvance(slot.value) && !isPhase &&
             !(onFailure && onFailure->origins.sources == slot.value.origins.sources &&
               std::ranges::equal(onFailure->atoms(), slot.value.atoms()));
    };
    const Atom* record = reset.back()->value.find(Kind::Object);
    const bool inSameWrite = record && std::ranges::any_of(record->object->slots, movesOn);
    const auto advances = [&](const Step& step) {
      if (!step.place || !valueGiven(step, counter_).isUnset() || step.isInCatch() ||
          !type_.isDurable(*step.place))
        return false;
      return step.is(Effect::Assign) ? isAdvance(step.value) || step.name.empty()
                                     : !step.place->sharesKeyWith(counter_) && !step.value.has(Kind::Time);
    };
    return inSameWrite || reaches(steps, {stateChanges, advances});
  }

  const DurableClass& type_;
  const Occurrence& reArm_;
  const Place& counter_;
  const Path& increment_;
};

/// An alarm that another object keeps may come back through any method.
std::vector<ReArm> nextTriesOf(const DurableClass& type, const EntryPoint& entry) {
  std::vector<ReArm> tries = entry.isWake() ? reArmsOf(type, entry) : std::vector<ReArm>();
  if (entry.role != Role::StartUp && entry.code->effects.has(Effect::RelayedArm))
    for (Path& path : findAll(stepsOf(*entry.code), {{Effect::RelayedArm}})) {
      const Location failure = failureOn(type, path);
      tries.push_back({{&entry, std::move(path)}, failure});
    }
  return tries;
}

std::vector<BackoffReset> findResets(const DurableClass& type) {
  std::vector<BackoffReset> found;
  for (const EntryPoint& handler : type.entries()) {
    const std::vector<ReArm> tries = nextTriesOf(type, handler);
    if (tries.empty())
      continue;
    const std::vector<Path> changes =
        findAll(stepsOf(*handler.code),
                {stateChanges, [](const Step& it) { return sourcesOf(it.value).has(Source::Incremented); }});
    std::set<const Place*> judged;
    for (const ReArm& reArm : tries) {
      std::vector<const Place*> consulted = type.placesBehind(reArm.step().value.origins);
      findGuard(reArm.path, [&](const Guard& guard) {
        if (reArm.failure && comparesAmount(type, guard) &&
            type.sourcesBehind(guard.condition.origins).has(Source::Stored))
          std::ranges::copy(type.placesBehind(guard.condition.origins), std::back_inserter(consulted));
        return false;
      });
      for (const Place* counter : consulted) {
        if (counter->key.empty() || !judged.insert(counter).second || !type.isDurable(*counter))
          continue;
        const auto increment = std::ranges::find_if(changes, [&](const Path& it) {
          const Value given = valueGiven(*it.back(), *counter);
          return given.origins.has(Source::Incremented) && !given.has(Kind::Object) &&
                 std::ranges::count(type.placesBehind(given.origins), counter) > 0;
        });
        if (increment != changes.end())
          CounterJudge(type, reArm, *counter, *increment).addTo(found);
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
