#include "checks/facts/alarms.h"
#include "checks/facts/jobs.h"
#include "checks/facts/paths.h"
#include "checks/facts/races/suspect.h"
#include "checks/facts/requests.h"

#include <iterator>

// The races in which two events do what only one should.
namespace durable {

/// A cache is keyed by what its call is given. A key that the caller gives beside that data only says which
/// request this is, and so asks for it to be carried out once.
bool Suspect::isKeyedByRequest(const Step& operation) const {
  const Step& write = write_.step();
  const Path read =
      findFirst(std::array{stale_.read},
                {{Effect::Read}, [&](const Step& it) { return it.place->sharesKeyWith(cell_); }});
  const Value key = write.has(Trait::OnRows) ? (write.filter.empty() && !partsWrittenBy(write).empty()
                                                    ? partsWrittenBy(write)[0].value
                                                    : Value())
                    : read.empty()           ? write.argument(0)
                                             : read.back()->argument(0);
  const std::vector<const Place*> named = inputsOf({&key, 1});
  const std::vector<const Place*> sent = inputsOf(operation.arguments);
  const auto isSent = [&](const Place* part) {
    return std::ranges::any_of(sent, [&](const Place* it) {
      return it == part || (part->member.empty() && it->sharesKeyWith(*part));
    });
  };
  return !named.empty() && !sent.empty() && sent.size() < mostOutsidePlaces &&
         std::ranges::none_of(named, isSent);
}

/// Doing it twice does harm: it is known to, or the mark is a record that it was done and no cache.
bool Suspect::mustHappenOnce(const Path& call, const Mark& mark, const Guard& check) const {
  const Step& operation = *call.back();
  const Repetition repetition = repetitionOfCall(operation);
  if (isKeyedByRequest(operation))
    return repetition != Repetition::Harmless;
  if (check.condition.origins.has(Source::Clock))
    return false;
  const Sources sources = sourcesOf(mark.value);
  // A cache answers with what it holds. A record of a call that carries a caller's data refuses, or takes no
  // second row.
  const auto refuses = [&](const Guard&, const Step& it) {
    return (it.is(Effect::Return) && !it.value.isNothing() && !isMadeFrom(it.value, wholeOf(cell_))) ||
           it.is(Effect::Throw);
  };
  const auto isData = [](const Value& it) { return sourcesOf(it).hasAny({Source::Input, Source::Remote}); };
  const auto isGivenData = [&](const Step* it) {
    return it->has(Trait::SharesTrace) && std::ranges::any_of(it->arguments, isData);
  };
  const bool isLogged = (write_.step().has(Trait::Appends) ||
                         (check.form == Guard::Form::EarlyExit && encloses(*check.branch, refuses))) &&
                        (isData(operation.argument(1)) || std::ranges::any_of(call, isGivenData));
  const bool isCache = write_.step().value.origins.has(Source::Remote) &&
                       (!cell_.isSingle() || write_.step().has(Trait::OnRows)) && !isLogged && !mark.isFlag();
  const bool isRecord = mark.value.constant() || (sources.has(Source::Input) && !sources.has(Source::Remote));
  return repetition == Repetition::Unsafe
             ? !isCache
             : repetition == Repetition::Unknown && type_.isDurable(cell_) && isRecord;
}

/// Only some of the runs that get to the write make that call, so it is not what the check is for.
bool Suspect::isDetour(const Step& call) const {
  return call.findGuard([&](const Guard& own) {
    return own.form == Guard::Form::Enclosing && own.condition.origins.has(Source::Input) &&
           !findGuard(write_.path, [&](const Guard& it) { return it.branch == own.branch; });
  });
}

std::optional<Race> Suspect::lateClaim() const {
  if (!isRepeatable(write_) || write_.step().isInCatch())
    return std::nullopt;
  std::vector<Mark> marks = marksBy(write_.step());
  for (const Step* change : stepsBefore(stale_.use))
    if (change->is(Effect::Assign) && change->place && change->place->sharesKeyWith(cell_))
      std::ranges::copy(marksBy(*change), std::back_inserter(marks));
  for (const Mark& mark : marks) {
    const Guard* check = mark.value.truth() == false ? nullptr : checkAgainst(mark, write_.path);
    const bool lapses = !check && mark.value.truth() != false;
    check = lapses ? checkAgainst(mark, write_.path, true) : check;
    for (const Path& call : check ? calls() : std::vector<Path>()) {
      // A word in a field more often spares a call than forbids it, and the project's own objects and
      // queues mostly take a repeat in their stride.
      Race race = raceOf(Race::Form::ClaimsLate, {},
                         (cell_.source == Source::Field && mark.value.constant()) ||
                             isQuick(type_, *call.back()) || isDetour(*call[0]));
      race.cell = mark.cell;
      race.wait = branchOff(write_.path, call);
      if (checkAgainst(mark, race.wait, lapses) == check && mustHappenOnce(call, mark, *check) &&
          claimsBefore(race.wait).empty() && claims().empty())
        return race;
    }
  }
  return std::nullopt;
}

/// The event holds a table's rows against a limit, makes the call that it is for, and only then adds its
/// row.
std::optional<Race> Suspect::lateCount() const {
  const auto isLimit = [&](const Comparison& test, bool) {
    return test.comparesSize() && isMadeFrom(test.left, cell_) != isMadeFrom(test.right, cell_) &&
           test.left.least() != 0.0 && test.right.least() != 0.0;
  };
  const auto turnsAway = [&](const Guard& it) {
    return it.form != Guard::Form::PossibleExit && it.anyTest(isLimit);
  };
  const Step& write = write_.step();
  // A row whose key comes from the answer is a new one, whatever the statement would do on a conflict.
  const bool adds = write.has(Trait::Appends) ||
                    (write.has(Trait::OnRows) && write.filter.empty() && !partsWrittenBy(write).empty() &&
                     partsWrittenBy(write)[0].value.origins.has(Source::Remote));
  for (const Path& call :
       adds&& isRepeatable(write_) && findCheck(write_.path, turnsAway) ? calls() : std::vector<Path>()) {
    Race race = raceOf(Race::Form::CountsLate, {}, isDetour(*call[0]));
    race.wait = branchOff(write_.path, call);
    if (repetitionOfCall(*call.back()) == Repetition::Unsafe && findCheck(race.wait, turnsAway) &&
        !failureOn(type_, write_.path) && claims().empty())
      return race;
  }
  return std::nullopt;
}

/// The event finds a flag down, lets others in, and only then raises it for the work that follows.
std::optional<Race> Suspect::lateLock() const {
  const Mark mark{&write_.step(), cell_, write_.step().value};
  const Guard* check = mark.isFlag() && isRepeatable(write_) ? checkAgainst(mark, wait_) : nullptr;
  const std::vector<const Step*> after = check ? stepsAfter(write_.step()) : Path();
  const auto lowers = [&](const Step& it) {
    const std::optional<Change> change = changeBy(it, cell_);
    return change && change->kind == Change::Kind::Clear;
  };
  return reaches(after, {waits, suspends, isWaitedFor}) && reaches(after, {stateChanges, lowers}) &&
                 std::ranges::none_of(claims(), &Mark::isFlag)
             ? std::optional(raceOf(Race::Form::LocksLate))
             : std::nullopt;
}

/// The event sends a stored value in a request and puts the answer in its place. That request changes
/// something, as one with a refresh token does, or what it gives is passed on in one that does, as with a
/// cursor. A column that is moved on once each item has been passed on is a cursor too.
std::optional<Race> Suspect::doubleSpend() const {
  const Step& write = write_.step();
  if (write.access() != Effect::Write || !isRepeatable(write_))
    return std::nullopt;
  const auto isUnsafe = [](const Path& it) { return repetitionOfCall(*it.back()) == Repetition::Unsafe; };
  const auto passesItemOn = [&](const Path& path) {
    const Value* body = path.back()->argument(1).option("body");
    return body && body->origins.has(Source::Remote) && isUnsafe(path) &&
           std::ranges::any_of(path,
                               [](const Step* it) { return it->loop && it->loop->form == Loop::Form::Each; });
  };
  for (const Slot& part : partsWrittenBy(write)) {
    const Place member = memberOf(cell_, part.name);
    const auto names = [&](const Value& it) { return isMadeFrom(it, member) && it.origins.names(member); };
    const auto asksFrom = [&](const Path& it) { return names(it.back()->argument(0)); };
    const auto spends = [&](const Path& path) {
      const Value* body = path.back()->argument(1).option("body");
      return body && names(*body) && isUnsafe(path);
    };
    const auto isCursor = [&] {
      const bool movesOn = write.has(Trait::OnRows) && !write.filter.empty() && !part.name.empty() &&
                           names(part.value) && !testsWhatItSets(write);
      return (movesOn || std::ranges::any_of(calls(), asksFrom)) &&
             std::ranges::any_of(calls(), passesItemOn);
    };
    // Callers that arrive together all find that a token has run out.
    if (part.value.origins.has(Source::Remote) && !part.value.has(Atom::Kind::Time) &&
        !part.value.has(Atom::Kind::Object) &&
        ((asksAbout(wait_, Source::Clock) && std::ranges::any_of(calls(), spends)) || isCursor()) &&
        claims().empty()) {
      Race race = raceOf(Race::Form::SpendsTwice);
      race.cell = member;
      return race;
    }
  }
  return std::nullopt;
}

} // namespace durable
