#include "checks/facts/alarms.h"
#include "checks/facts/jobs.h"
#include "checks/facts/paths.h"
#include "checks/facts/races/suspect.h"
#include "checks/facts/races/write_shapes.h"
#include "checks/facts/requests.h"
#include "checks/trace/query.h"
#include "parsers/text.h"

// The races in which a write undoes what another event has done.
namespace durable {

/// The event adds to what it read, in the value that it writes or by changing that beforehand.
bool Suspect::accumulates(const Occurrence& write) const {
  const auto adds = [&](const Step& it) {
    return it.has(Trait::Mutates) && it.place && it.place->sharesKeyWith(cell_) &&
           (it.name.empty() ? !it.value.isNothing() : buildsOn(it.value, *it.place));
  };
  return !totalsOf(write.step()).empty() || reaches(stepsBefore(write.path), {{Effect::Assign}, adds});
}

/// Others get in only during calls to the platform's stores, which an event that is rare seldom hits. An
/// alarm is rare itself, so it may make more than a couple.
bool Suspect::isBrief() const {
  constexpr size_t few = 2;
  const auto isToStore = [&](const Path& it) {
    return isQuick(type_, *it.back()) && !it.back()->has(Trait::ToObject);
  };
  const auto repeats = [&](const Path& call) {
    return std::ranges::any_of(
        call, [&](const Step* it) { return it->waitingLoop && !onlyRetries(type_, *it->waitingLoop); });
  };
  return wait_.back()->is(Effect::Remote) && std::ranges::all_of(calls(), isToStore) &&
         (write_.entry->isWake() || (calls().size() <= few && std::ranges::none_of(calls(), repeats)));
}

/// Each call is made only to fill in a member that is missing, so the event waits once in the object's life.
bool Suspect::waitsOnlyOnce() const {
  const auto isFilled = [&](const Comparison& test, bool holds) {
    const auto fills = [&](const Step& it) {
      return it.place && it.place->sharesKeyWith(cell_) && !it.name.empty() &&
             test.left.origins.names(*it.place) && !isMadeFrom(it.value, *it.place);
    };
    const bool isMissing =
        test.operation.empty() ? !holds : test.operation == "==" && holds && test.right.isNothing();
    return isMissing && isMadeFrom(test.left, cell_) &&
           reaches(stepsBefore(stale_.use), {{Effect::Assign}, fills});
  };
  const auto isOnce = [&](const Path& call) {
    return findGuard(
        call, [&](const Guard& it) { return it.form == Guard::Form::Enclosing && it.anyTest(isFilled); });
  };
  // A loader may also build a new record around what it fills in.
  const bool repairsAsItReads =
      stale_.wait == stale_.read &&
      findGuard({std::ranges::find(wait_, stale_.wait) + 1, wait_.end()}, [&](const Guard& it) {
        return it.form == Guard::Form::Enclosing && it.condition.origins.mentions(cell_);
      });
  return repairsAsItReads || (wait_.back()->is(Effect::Remote) && std::ranges::all_of(calls(), isOnce));
}

std::optional<Race> Suspect::lostChange() const {
  const Step& write = write_.step();
  // What is written only when nothing is there is new, whatever else its variable may hold.
  // A key that is worked out from what was read is another key.
  if (!rewrites(write) || empties(write) ||
      (!cell_.isSingle() && !write.query && isMadeFrom(write.argument(0), cell_) &&
       !write.argument(0).has(Atom::Kind::Object) && write.argument(0).origins.has(Source::Adjusted)) ||
      checkAgainst({&write, wholeOf(cell_), Value::unknown()}, stale_.use))
    return std::nullopt;
  const std::vector<Place> totals = totalsOf(write);
  const bool isOnlyCount =
      write.has(Trait::OnRows) ||
      (!totals.empty() && !write.value.has(Atom::Kind::Object) && !write.value.origins.has(Source::Extended));
  const auto isUndone = [&](const Step& other) {
    if (write.has(Trait::OnRows))
      return std::ranges::any_of(columnsWrittenBack(write), [&](const Place& total) {
        const std::optional<Change> change = changeBy(other, total);
        return change && change->kind != Change::Kind::Clear && isMadeFrom(change->value, total) &&
               mayWriteSameRow(write, other);
      });
    // Long work that writes its record back also brings back one that was deleted meanwhile.
    return other.is(Effect::Delete) ? !isOnlyCount && !isRepeatable(write_)
                                    : rewrites(other) || (!cell_.isStored() && other.has(Trait::Mutates));
  };
  const bool followsFailure = bool(failureOn(type_, write_.path));
  // A row that is added to another database replaces none that an event has changed.
  const bool isUnlikely = waitsOnlyOnce() || (followsFailure && isRepeatable(write_)) ||
                          startsAfresh(write) || (cell_.isOutside() && write.has(Trait::Appends));
  // Events that add to a record come in numbers. Others seldom meet in a brief wait, in a call that fails, or
  // on one of many records.
  const bool isNarrow = isBrief() || followsFailure;
  const bool comesOften = !write_.entry->isWake() && accumulates(write_);
  const auto adds = [&](const Occurrence& it) { return accumulates(it); };
  const bool drains = write_.entry->isWake() || sourcesOf(write.value).has(Source::Cut);
  if (Occurrence other = drains && isNarrow ? rival(isUndone, adds) : Occurrence())
    return raceOf(Race::Form::WritesBack, std::move(other), isUnlikely);
  const bool isSeldom = !comesOften && ((!cell_.isSingle() && !write_.entry->isWake()) || isNarrow);
  if (Occurrence other = rival(isUndone))
    return raceOf(Race::Form::WritesBack, std::move(other), isUnlikely || isSeldom);
  return isRepeatable(write_) && comesOften && claims().empty()
             ? std::optional(raceOf(Race::Form::WritesBack, {}, isUnlikely))
             : std::nullopt;
}

/// The rest of the record is read afresh, so only a change to a member that the write names is lost.
std::optional<Race> Suspect::lostMember() const {
  if (!totalsOf(write_.step()).empty())
    return lostChange();
  const std::vector<Place> members = membersWrittenBack(write_.step());
  // What is only passed through, as an id is, will be the same in the other event.
  const auto edits = [&](const Step& it) {
    return it.has(Trait::Mutates) && it.place && it.place->sharesKeyWith(cell_);
  };
  const auto isNewRecord = [&](const Slot& it) {
    return it.value.has(Atom::Kind::Object) && std::ranges::count(members, it.name, &Place::member) > 0;
  };
  if (std::ranges::none_of(partsWrittenBy(write_.step()), isNewRecord) &&
      !reaches(stepsBefore(stale_.use), {{Effect::Assign}, edits}))
    return std::nullopt;
  Occurrence other = rival([&](const Step& it) {
    return it.is(Effect::Write) && std::ranges::any_of(partsWrittenBy(it), [&](const Slot& part) {
             return std::ranges::count(members, part.name, &Place::member) > 0 &&
                    sourcesOf(part.value).has(Source::Input) && it.at != write_.step().at;
           });
  });
  return other ? std::optional(raceOf(Race::Form::WritesBack, std::move(other))) : std::nullopt;
}

/// The alarm picks rows by a flag, and after the wait raises it again in a row that a caller has switched
/// off.
std::optional<Race> Suspect::lostSwitch() const {
  const Step& write = write_.step();
  for (const Slot& part : write_.entry->isWake() && !write.filter.empty() && write.is(Effect::Write)
                              ? partsWrittenBy(write)
                              : std::vector<Slot>()) {
    const auto picksBy = [&](const Step& it) {
      return it.place->sharesKeyWith(cell_) && std::ranges::count(it.filter, part.name, &Place::member) > 0;
    };
    const auto switchesOff = [&](const Step& it) {
      const std::optional<Change> change = it.is(Effect::Write) && !it.filter.empty()
                                               ? changeBy(it, memberOf(cell_, part.name))
                                               : std::nullopt;
      return change && change->value.least() == 0.0;
    };
    if (part.value.least() == 0.0 && part.value.greatest() == 1.0 && !picksBy(write) &&
        reaches(*stale_.read, {{Effect::Read}, picksBy}) && !failureOn(type_, write_.path))
      if (Occurrence other =
              rival(switchesOff, [](const Occurrence& it) { return it.entry->isAskedFor(); })) {
        Race race = raceOf(Race::Form::WritesBack, std::move(other));
        race.cell = memberOf(cell_, part.name);
        return race;
      }
  }
  return std::nullopt;
}

/// A caller's value is stored because it beat the old one, as a bid does. A better one may have come since.
std::optional<Race> Suspect::lostLead() const {
  const Step& write = write_.step();
  for (const Slot& part : isRepeatable(write_) && write.access() != Effect::Delete &&
                                  !write.has(Trait::Appends) && !testsWhatItSets(write)
                              ? partsWrittenBy(write)
                              : std::vector<Slot>()) {
    const Place best = memberOf(cell_, part.name);
    const std::vector<const Place*> offer = inputsOf({&part.value, 1});
    const auto beats = [&](const Value& given, const Value& kept) {
      return inputsOf({&given, 1}) == offer && !isMadeFrom(given, cell_) && kept.origins.names(best) &&
             isMadeFrom(kept, best);
    };
    const auto compares = [&](const Comparison& test, bool) {
      return test.comparesSize() && !test.sources().hasAny({Source::Clock, Source::Counted}) &&
             (beats(test.left, test.right) || beats(test.right, test.left));
    };
    if (offer.size() == 1 && !isMadeFrom(part.value, cell_) && claims().empty() &&
        findCheck(wait_, [&](const Guard& it) {
          return it.form != Guard::Form::PossibleExit && it.anyTest(compares);
        })) {
      Race race = raceOf(Race::Form::Overtakes);
      race.cell = best;
      return race;
    }
  }
  return std::nullopt;
}

/// A flag says that something has changed and is to be sent, and is lowered only after the call.
std::optional<Race> Suspect::lostMark() const {
  constexpr double hourMs = 3'600'000;
  const auto lowered = flagSetBy(type_, write_.step());
  const bool picksMarkedRows =
      lowered && !write_.step().filter.empty() &&
      reaches(*stale_.read, {{Effect::Read}, [&](const Step& it) {
                               return std::ranges::count(it.filter, lowered->first, &Place::member) > 0;
                             }});
  // It is lowered only if what was sent is found to be the same after the wait.
  const auto looksAgain = [&](const Guard& it) {
    const auto comparesReads = [](const Comparison& test, bool holds) {
      return holds && test.operation == "==" && test.left.origins.has(Source::Remembered) &&
             test.right.origins.has(Source::Remembered);
    };
    return it.anyTest(comparesReads) &&
           !findGuard(wait_, [&](const Guard& earlier) { return earlier.at == it.at; });
  };
  if (!lowered || lowered->second || findGuard(write_.path, looksAgain) ||
      !(picksMarkedRows || asksAbout(wait_, cell_)) || std::ranges::any_of(claims(), [&](const Mark& it) {
        const auto flag = flagSetBy(type_, *it.step);
        return it.cell.sharesKeyWith(cell_) &&
               (!writesFixedRow(*it.step) || (flag && flag->first == lowered->first));
      }))
    return std::nullopt;
  const auto changesWhatIsSent = [&](const Step& it) {
    return it.place &&
           std::ranges::any_of(calls(), [&](const Path& call) { return isGiven(*call.back(), *it.place); });
  };
  const auto changesOtherCell = [&](const Step& it) {
    // What the alarm sends may be worked out by a library, from anything that a caller has added.
    const bool feedsAlarm = write_.entry->isWake() && it.value.origins.has(Source::Input) &&
                            (it.has(Trait::Appends) || it.has(Trait::Lengthens));
    return it.place && (feedsAlarm || changesWhatIsSent(it)) && !it.place->sharesKeyWith(cell_);
  };
  // A test in its `WHERE` of what the other event changes, a version say, leaves that row marked.
  const auto changesItsRow = [&](const Step& it) {
    const std::vector<Slot> parts = partsWrittenBy(it);
    const auto isTested = [&](const Slot& part) {
      return part.name != lowered->first &&
             std::ranges::count(write_.step().filter, part.name, &Place::member) > 0;
    };
    return picksMarkedRows && (!it.filter.empty() || (it.query && contains(it.query->text, "excluded."))) &&
           changesWhatIsSent(it) && parts.size() > 1 &&
           std::none_of(parts.begin() + (it.filter.empty() ? 1 : 0), parts.end(), isTested);
  };
  Occurrence other =
      rival([&](const Step& it) { return flagSetBy(type_, it) == std::pair(lowered->first, true); },
            [&](const Occurrence& way) {
              // A flag that turns either event away is a lock.
              const Mark raised = marksBy(way.step())[0];
              return (write_.step().has(Trait::OnRows) ||
                      (!checkAgainst(raised, way.path) && !checkAgainst(raised, wait_))) &&
                     (changesItsRow(way.step()) ||
                      reaches(stepsAround(way.path), {stateChanges, changesOtherCell}));
            });
  // A copy that is meant to be an hour or more behind is made good by the next change.
  const auto isSeldom = [&](const Step* arm) { return delayOf(type_, *arm).shortest >= hourMs; };
  const bool isBackup =
      write_.entry->isWake() && !picksMarkedRows && std::ranges::all_of(type_.steps(Effect::Arm), isSeldom);
  return other ? std::optional(raceOf(Race::Form::ClearsMark, std::move(other), isBackup)) : std::nullopt;
}

std::optional<Race> Suspect::lostAddition() const {
  if (!empties(write_.step()))
    return std::nullopt;
  const auto isSent = [&](const Step& it) { return isGiven(it, cell_); };
  const auto refills = [&](const Step& it) { return it.place->sharesKeyWith(cell_); };
  if (!reaches(stepsBefore(stale_.use), {{Effect::Remote}, isSent, isWaitedFor}) ||
      (write_.step().has(Trait::OnRows) && reaches(stepsAfter(write_.step()), {{Effect::Write}, refills})))
    return std::nullopt;
  const auto fillsCache = [&](const Step& it) {
    return it.value.origins.has(Source::Remote) &&
           it.findGuard([&](const Guard& guard) { return guard.condition.origins.mentions(cell_); });
  };
  const auto adds = [&](const Step& it) {
    return it.has(Trait::Appends) ||
           (it.has(Trait::Mutates) ? it.name.empty() && !it.value.isNothing() && !fillsCache(it)
                                   : !it.has(Trait::OnRows) && rewrites(it));
  };
  if (Occurrence other = rival(adds))
    return raceOf(Race::Form::Empties, std::move(other));
  const auto replaces = [&](const Step& it) {
    return it.is(Effect::Write) && it.value.origins.has(Source::Input);
  };
  Occurrence other = write_.step().is(Effect::Delete) ? rival(replaces) : Occurrence();
  return other && !checkAgainst(marksBy(other.step())[0], other.path)
             ? std::optional(raceOf(Race::Form::DeletesSlot, std::move(other), true))
             : std::nullopt;
}

} // namespace durable
