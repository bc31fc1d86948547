#include "checks/facts/tries.h"

#include "checks/facts/alarms.h"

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
  TryLimit limit;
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
  const auto purges = [&](const Step& step) {
    const Guard* test = step.guards;
    const auto callsOut = [&](const Guard& it, const Step& inside) {
      return it.holds == test->holds && inside.reach().has(Effect::Remote);
    };
    const bool dropsOldItem = test && test->form == Guard::Form::Enclosing && test->branch &&
                              test->condition.origins.has(Source::Clock) &&
                              test->condition.origins.mentions(wholeOf(*step.place)) &&
                              !encloses(*test->branch, callsOut);
    return (step.has(Trait::RowsPastLimit) || dropsOldItem) && asksAbout(again.path, *step.place) &&
           !sparesWaitingRows(again.path, step);
  };
  limit.lasts |= std::ranges::any_of(counts, [&](const Place& it) { return cells.choosesRows(it); }) ||
                 reaches(stepsBefore(again.path), {{Effect::Delete}, purges});
  return limit;
}

} // namespace durable
