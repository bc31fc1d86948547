#include "checks/facts/tries.h"

#include "checks/facts/alarms.h"
#include "checks/facts/claims.h"
#include "checks/facts/paths.h"

namespace durable {
namespace {

/// The cells that a try works out from their last values.
std::vector<Place> countsAround(const DurableClass& type, const Path& path) {
  // Later work that sets its own alarm keeps its own count, and what only success counts is progress.
  std::vector<const Step*> after = stepsAfter(path);
  std::erase_if(after, [](const Step* it) {
    return it->callee && it->callee->effects.has(Effect::Arm) && it->callee->effects.has(Effect::Remote);
  });
  const bool isCaught = std::ranges::any_of(path, &Step::isInCatch);
  const auto isOfTry = [&](const Step& it) {
    return it.startsNow() &&
           (!isCaught || followsFailure(type, it) || Paths::in(type, Scenario::Rejecting).reaches(it));
  };
  std::vector<Place> counts;
  for (const Path& write :
       findAll(joined(stepsBefore(path), after),
               {{Effect::Write, Effect::Assign}, [](const Step& it) { return it.place; }, isOfTry}))
    for (const auto& [name, value] : partsWrittenBy(*write.back())) {
      const Place cell = memberOf(*write.back()->place, name);
      if (value.origins.has(Source::Incremented) ||
          (value.origins.has(Source::Adjusted) && !value.has(Atom::Kind::Time) &&
           value.origins.mentions(cell)))
        counts.push_back(cell);
    }
  return counts;
}

/// The tries end when the clients leave, or by a count that another system keeps.
bool endsOutside(const DurableClass& type, const Guard& guard) {
  const Origins origins = guard.condition.origins;
  const auto isCount = [&](const Comparison& test, bool) {
    const auto isStatus = [](const Value& it) { return it.term && it.term->text == "status"; };
    return test.comparesSize() && test.sources().has(Source::Remote) &&
           !test.sources().has(Source::Counted) && !isStatus(test.left) && !isStatus(test.right);
  };
  return (origins.has(Source::Sockets) && guard.form != Guard::Form::PossibleExit) ||
         (guard.anyTest(isCount) && Paths::in(type, Scenario::Rejecting).mayStopAt(guard));
}

/// The failure stores something that ends the tries: a flag that the way to the next one tests, or one more
/// entry in a list whose length has a limit.
bool usesUpTries(const DurableClass& type, const Path& again) {
  const std::vector<const Step*> around = stepsAround(again);
  const auto isStored = [](const Step& it) { return it.place && it.place->isStored(); };
  for (const Path& write : findAll(around, {{Effect::Write, Effect::Assign}, isStored}))
    for (const Mark& mark :
         failureOn(type, branchOff(again, write)) ? marksBy(*write.back()) : std::vector<Mark>()) {
      const auto limitsLength = [&](const Comparison& test, bool) {
        const bool isLeft = test.left.origins.has(Source::Counted);
        return test.comparesSize() && (isLeft ? test.left : test.right).origins.mentions(mark.cell) &&
               (isLeft ? test.right : test.left).least() > 1.0;
      };
      // A list that is cut back at its limit is only a log.
      const auto cuts = [&](const Guard&, const Step& it) {
        return changeBy(it, mark.cell) && it.is(Effect::Assign);
      };
      const auto endsAtLimit = [&](const Step& it) {
        return anyTestIn(it.value, true, limitsLength) && !encloses(it, cuts);
      };
      const bool lengthens = !mark.cell.member.empty() && (mark.step->has(Trait::Lengthens) ||
                                                           sourcesOf(mark.value).has(Source::Extended));
      if ((lengthens && reaches(around, {{Effect::Branch}, endsAtLimit})) ||
          (mark.isFlag() && checkAgainst(mark, again)))
        return true;
    }
  return false;
}

/// The item is deleted for its age, and not sent.
bool dropsOldItem(const Path& deletion) {
  return findGuard(deletion, [&](const Guard& test) {
    const auto callsOut = [&](const Guard& it, const Step& inside) {
      return it.holds == test.holds && inside.reach().has(Effect::Remote);
    };
    const auto isAfterCall = [&](const Step* it) {
      return it->index > test.branch->index && it->owner == test.branch->owner &&
             it->reach().has(Effect::Remote);
    };
    return test.form != Guard::Form::PossibleExit && test.branch &&
           test.condition.origins.has(Source::Clock) && !test.condition.origins.has(Source::Counted) &&
           test.condition.origins.mentions(wholeOf(*deletion.back()->place)) &&
           !encloses(*test.branch, callsOut) && std::ranges::none_of(stepsBefore(deletion), isAfterCall);
  });
}

/// A schedule's payload is stored, so what a scheduled callback is given lasts.
bool countsInPayload(const Occurrence& again, const Guard& guard) {
  return again.entry->role == Role::Scheduled && guard.anyTest([](const Comparison& test, bool) {
    return test.sources().has(Source::Input) && (test.comparesSize() || test.right.least());
  });
}

} // namespace

bool comparesAmount(const DurableClass& type, const Guard& guard) {
  return guard.anyTest([&](const Comparison& test, bool) {
    const bool counts = (type.sourcesBehind(test.left.origins) | type.sourcesBehind(test.right.origins))
                            .has(Source::Incremented);
    return (test.comparesSize() || (counts && test.operation == "==")) &&
           (!test.sources().has(Source::Counted) || counts);
  });
}

bool sparesWaitingRows(const Path& again, const Step& step) {
  const auto isSpared = [&](const Step& read) {
    return read.place->sharesKeyWith(*step.place) && !mayTakeRowFrom(read, step);
  };
  // Only the reads that the arm's conditions are made from, which come straight before it.
  std::vector<const Step*> asked = stepsBefore(again);
  std::erase_if(asked, [](const Step* it) { return it->reach().hasAny(durableWrites | waits); });
  return step.has(Trait::OnRows) && reaches(asked, {{Effect::Read}, isSpared});
}

TryLimit limitOn(const DurableClass& type, const Occurrence& again) {
  const Cells& cells = Cells::of(type);
  const std::vector<Place> counts = countsAround(type, again.path);
  const auto consultsCount = [&](const Guard& guard) {
    return std::ranges::any_of(guard.condition.origins.places(), [&](const Place* place) {
      return std::ranges::any_of(counts, [&](const Place& it) {
        return it.overlaps(*place) && (it.member.empty() || it.member == place->member);
      });
    });
  };
  TryLimit limit{.lasts = usesUpTries(type, again.path)};
  const auto note = [&](const Guard& guard, bool isOnWay) {
    guard.anyTest([&](const Comparison& test, bool holds) {
      // A time that must have come before the try is made never ends the tries.
      const Value& later = holds ? test.right : test.left;
      if (isOnWay && test.comparesSize() && later.constant() && later.has(Atom::Kind::Time))
        return false;
      // "More than none" asks whether work remains, unless it is a budget that the tries use up.
      const auto isZero = [](const Value& it) { return it.constant() && it.least() == 0.0; };
      if ((isZero(test.left) || isZero(test.right)) && !consultsCount(guard) &&
          !test.sources().has(Source::Clock))
        return false;
      for (const Value& side : {test.left, test.right}) {
        const bool isLength = side.origins.has(Source::Counted) && !side.origins.has(Source::Incremented);
        if (isLength || !(test.comparesSize() || consultsCount(guard)))
          continue;
        limit.lasts |= cells.outlastsWake(side.origins) &&
                       (test.comparesSize() || std::ranges::any_of(counts, [&](const Place& it) {
                          return std::ranges::any_of(side.origins.places(), [&](const Place* place) {
                            return place->sharesKeyWith(it) && place->member == it.member;
                          });
                        }));
        for (const Place* place : side.origins.places())
          if (!place->isStored() && !limit.inMemory && test.comparesSize())
            limit.inMemory = place;
      }
      return false;
    });
  };
  findGuard(again.path, [&](const Guard& guard) {
    limit.lasts |= endsOutside(type, guard) || countsInPayload(again, guard);
    note(guard, true);
    return false;
  });
  // The count may be checked anywhere in the handler, and park the work for a later run to notice.
  const auto checksCount = [&](const Step& step) { return step.guards && consultsCount(*step.guards); };
  for (const Path& path :
       findAll(stepsOf(*again.entry->code), {stateChanges | Effects{Effect::Return}, checksCount}))
    note(*path.back()->guards, false);
  // So may a `WHERE`, and to delete old items unsent is a deadline.
  const auto isOfWork = [&](const Step& it) {
    return asksAbout(again.path, *it.place) && !sparesWaitingRows(again.path, it);
  };
  const auto purges = [&](const Path& it) {
    return it.back()->has(Trait::RowsPastLimit) || dropsOldItem(it);
  };
  limit.lasts |= std::ranges::any_of(counts, [&](const Place& it) { return cells.choosesRows(it); }) ||
                 std::ranges::any_of(findAll(stepsBefore(again.path), {{Effect::Delete}, isOfWork}), purges);
  return limit;
}

} // namespace durable
