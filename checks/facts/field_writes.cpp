#include "checks/facts/field_writes.h"

#include "checks/facts/alarms.h"
#include "checks/facts/claims.h"
#include "checks/facts/paths.h"
#include "checks/facts/requests.h"

#include <cmath>

namespace durable {
namespace {

using Kind = Atom::Kind;

/// A timer, a promise or a callback belongs to work in flight, which keeps the object awake.
bool isHandle(const Value& value) {
  bool found = false;
  forEachAtomWithin(value, [&](const Atom& atom) {
    found |=
        (!atom.isData() && atom.kind != Kind::Object) || (atom.kind == Kind::Object && atom.object->type);
  });
  return found;
}

bool isHelper(const Value& value) {
  const Atom* object = value.find(Kind::Object);
  return object && object->object->type;
}

/// The longest time from now, or the greatest constant, that the value is worked out from.
double longestSpanIn(const Value& value) {
  double longest = 0;
  const auto note = [&](const Atom& atom) {
    if ((atom.kind == Kind::Time || atom.kind == Kind::Number) && std::isfinite(atom.number))
      longest = std::max(longest, std::abs(atom.number));
  };
  forEachAtomWithin(value, note);
  forEachTermOf(value, [&](const Term& term) {
    std::ranges::for_each(term.left.atoms(), note);
    std::ranges::for_each(term.right.atoms(), note);
  });
  return longest;
}

/// A key is kept because a server said yes to it, and can be asked about again.
bool remembersAnswer(const Occurrence& write) {
  const Step& step = write.step();
  const auto changesSomething = [](const Step& it) { return repetitionOfCall(it) != Repetition::Harmless; };
  const auto asksIfKept = [&](const Guard& it) { return testsPresence(it, *step.place, false); };
  return step.traits.hasAny({Trait::AddsKey, Trait::Lengthens}) && asksAbout(write.path, Source::Remote) &&
         findGuard(write.path, asksIfKept) &&
         !reaches(stepsBefore(write.path), {{Effect::Remote}, changesSomething});
}

bool alsoSetsAlarm(const Occurrence& write) {
  return reaches(stepsAround(write.path), {{Effect::Arm}, anyStep, anyStep});
}

} // namespace

/// Every use tests it first, and it is a claim that events give up, or a caller who finds it gone is told so.
bool FieldWrites::isMeantToLapse() const {
  bool tells = false;
  const bool isAlwaysTested = std::ranges::all_of(reads(), [&](const Step* read) {
    const Step* branch = branchOn(*read);
    tells |= branch && encloses(*branch, [&](const Guard& guard, const Step& step) {
               return testsPresence(guard, field_, false) &&
                      (step.reach().has(Effect::Send) || step.is(Effect::Throw));
             });
    return isTestedBy(type_.occurrence(*read)) || onlyChanges(*read);
  });
  return isAlwaysTested && (tells || isGivenUp(field_));
}

/// For how long it is kept, if that is by the clock. Zero stands for a time that is not known.
std::optional<double> FieldWrites::windowOf(const Occurrence& write) const {
  bool isTimed = false;
  double window = 0;
  const auto note = [&](const Value& value, bool endsIt = true) {
    isTimed |= endsIt;
    window = std::max(window, longestSpanIn(value));
  };
  // The time, rounded to a window, may be a part of the key.
  for (const Step* step : write.path)
    if (const Value key = step->argument(0); key.origins.has(Source::Clock) && key.origins.has(Source::Cut) &&
                                             !key.origins.has(Source::Random) && !key.has(Kind::Object))
      note(key);
  // Or it is put in this field or one beside it, and compared with the clock later.
  for (const Step* dated : type_.steps(Effect::Assign)) {
    const bool isBeside = dated->place && dated->owner->function == write.step().owner->function &&
                          dated->place->owner == field_.owner && areOneEvent(type_.occurrence(*dated), write);
    if (!(isField(*dated) || isBeside) || !dated->value.origins.has(Source::Clock))
      continue;
    const auto comparesTimes = [&](const Comparison& test, bool) {
      return test.comparesSize() && test.sources().has(Source::Clock) &&
             (test.left.origins.mentions(*dated->place) || test.right.origins.mentions(*dated->place));
    };
    // The time at which something happened ends nothing if it is only looked at.
    const bool isDeadline = isField(*dated) && dated->value.greatest(Kind::Time) > 0.0;
    const Search changesIt{{Effect::Assign},
                           [&](const Step& it) { return isField(it) || it.place == dated->place; }};
    for (const Step* read : type_.readsOf(*dated->place))
      for (const Step* step : read->owner->steps)
        if (step->value.has(Kind::Test) && anyTestIn(step->value, true, comparesTimes)) {
          // The test may be a function of its own.
          const auto acts = [&](const Step* it) { return reaches(stepsOf(*it->owner), changesIt); };
          note(step->value, isDeadline || acts(read) ||
                                (read->owner->result.has(Kind::Test) &&
                                 std::ranges::any_of(type_.callersOf(*read->owner), acts)));
          note(dated->value, false);
        }
    // As in `next = Math.max(next, now)`: the clock overtakes whatever is added to it.
    isTimed |= isField(*dated) && !dated->has(Trait::Mutates) && !dated->value.has(Kind::Object) &&
               isMadeFrom(dated->value, field_);
    const bool isWindow = dated->value.origins.mentions(*dated->place) &&
                          dated->value.origins.hasAny({Source::Cut, Source::Extended, Source::Incremented});
    forEachAtomWithin(dated->value, [&](const Atom& it) {
      if (it.kind == Kind::Time && (it.number != 0 || isWindow))
        note({&it, 1});
    });
  }
  // A time of day that is only reported is made good by the next report.
  const Atom* kept = write.step().value.count == 1 ? write.step().value.find(Kind::Time) : nullptr;
  return isTimed || (kept && kept->number == 0) ? std::optional(window) : std::nullopt;
}

/// It gives the field the value that was read from it earlier.
bool FieldWrites::putsBack(const Step& write) const {
  bool isOwnValue = false;
  forEachTermOf(write.value, [&](const Term& it) {
    isOwnValue |= it.kind == Term::Kind::Result && it.step->place && it.step->place->overlaps(field_);
  });
  return isOwnValue && !write.has(Trait::Mutates) &&
         !write.value.origins.hasAny({Source::Adjusted, Source::Extended});
}

bool FieldWrites::isSetAtStartUp() const {
  const auto restores = [&](const Path& path) {
    return canBeGotBack(path.back()->value.origins) ||
           findGuard(path, [](const Guard& guard) { return canBeGotBack(guard.condition.origins); });
  };
  return std::ranges::any_of(
      findAll(stepsOf(*type_.startUp().code),
              {{Effect::Assign}, [&](const Step& step) { return isField(step); }, notHandedOn}),
      restores);
}

/// It is set only while something else in memory is, so it is part of work that is under way.
bool FieldWrites::belongsToWorkInFlight(const Occurrence& write) const {
  return findGuard(write.path, [&](const Guard& guard) {
    return std::ranges::any_of(guard.condition.origins.places(), [&](const Place* other) {
      return !other->sharesKeyWith(field_) && isGivenUp(*other) && guard.form != Guard::Form::PossibleExit &&
             testsPresence(guard, *other, true);
    });
  });
}

/// The event that sets it goes on to clear it, or to start the work that it describes.
bool FieldWrites::lastsOneEvent(const Occurrence& write) const {
  const std::vector<const Step*> after = stepsAfter(write.path);
  const Search clears{{Effect::Assign},
                      [&](const Step& step) {
                        const bool restores = !step.has(Trait::Mutates) &&
                                              step.value.origins.mentions(field_) &&
                                              step.owner == write.step().owner;
                        return isField(step) && (step.value.isNothing() || restores);
                      },
                      notHandedOn};
  const bool acceptsSocket = write.entry->code->effects.has(Effect::AcceptHibernatable);
  // A socket that does not hibernate keeps the object awake, and is closed by a restart.
  const Origins origins = write.step().value.origins;
  const bool holdsLiveSocket =
      !acceptsSocket &&
      ((write.entry->code->effects.has(Effect::AcceptSocket) && origins.has(Source::Stream)) ||
       (write.step().has(Trait::Mutates) && reaches(stepsAround(write.path), {{Effect::AcceptSocket}})) ||
       (origins.has(Source::Socket) && !type_.hibernatesSockets()));
  // A timer that empties it keeps the object awake until then.
  const auto empties = [&](const Step& it) {
    return isField(it) && (it.has(Trait::Empties) || it.value.truth() == false);
  };
  const auto flushes = [&](const Step& timer) {
    return reaches(timer, {{Effect::Assign}, empties, anyStep});
  };
  // What `fetch` notes before it passes the request to its base is noted again with each request.
  const bool isPassedOn = write.entry->role == Role::Request && !write.step().guards &&
                          !write.step().has(Trait::Mutates) && reaches(after, {{Effect::Inherit}}) &&
                          type_.type().framework && type_.type().framework->servesOneSession;
  return holdsLiveSocket || isPassedOn || reaches(after, {{Effect::Timeout}, flushes, anyStep}) ||
         (!acceptsSocket && reaches(after, Paths::in(type_, Scenario::Succeeding).within(clears))) ||
         reaches(after, {{Effect::Interval}, anyStep, anyStep});
}

bool FieldWrites::holds(const Step& write, Content content) const {
  const Value& value = write.value;
  const Origins origins = value.origins;
  switch (content) {
  case Content::Total:
    return origins.hasAny({Source::Incremented, Source::Adjusted}) && !value.has(Kind::Object) &&
           origins.mentions(field_) && !countsWorkInFlight() &&
           !failureOn(type_, type_.occurrence(write).path);
  case Content::Restriction:
    // One that follows a failure only spares a service, and is set again by the next failure.
    return !canBeGotBack(origins) && !failureOn(type_, type_.occurrence(write).path) &&
           (holdsWithin(value, Kind::Time) || (write.has(Trait::AddsKey) && origins.has(Source::Input)) ||
            (Mark{&write, field_, value}.isFlag() && !write.has(Trait::Mutates) && !value.open));
  case Content::SetUp:
    return !write.has(Trait::Mutates) && ((origins.has(Source::Stored) && origins.has(Source::Remembered) &&
                                           !origins.has(Source::Incremented)) ||
                                          (isHelper(value) && isBuiltForHandlers(write)));
  default:
    // A record may count what it holds, and still be more than a count.
    return (origins.hasAny({Source::Input, Source::Stream}) ||
            (content == Content::GivenOrMadeUp && origins.has(Source::Random) &&
             !failureOn(type_, type_.occurrence(write).path))) &&
           (!origins.has(Source::Incremented) || (value.has(Kind::Object) && origins.has(Source::Counted))) &&
           !putsBack(write);
  }
}

/// One event counts it up, waits, and counts it down again.
bool FieldWrites::countsWorkInFlight() const {
  const auto lowers = [&](const Step& it) {
    return isField(it) && !it.value.origins.has(Source::Incremented);
  };
  return std::ranges::any_of(Cells::of(type_).changesOf(field_), [&](const Change& it) {
    const Path after =
        it.kind == Change::Kind::Increment ? stepsAfter(type_.occurrence(*it.step).path) : Path();
    const Path wait = findFirst(after, {waits, anyStep, anyStep});
    return !wait.empty() &&
           reaches(joined({wait[0]}, stepsAfter(*wait[0])),
                   {{Effect::Assign},
                    [&](const Step& later) { return lowers(later) && later.value.origins.mentions(field_); },
                    anyStep});
  });
}

/// Start-up builds none, and the event that does goes on to accept a socket or set the alarm.
bool FieldWrites::isBuiltForHandlers(const Step& write) const {
  const auto leadsToWake = [](const Occurrence& way) {
    return alsoSetsAlarm(way) || reaches(stepsAround(way.path), {{Effect::AcceptHibernatable}});
  };
  return !reaches(stepsOf(*type_.startUp().code),
                  {{Effect::Assign}, [&](const Step& it) { return fills(it); }, notHandedOn}) &&
         std::ranges::any_of(type_.occurrences(write), leadsToWake);
}

Occurrence FieldWrites::lasting(Content content) const {
  constexpr double minuteMs = 60'000;
  Occurrence lasting;
  if (field_.isShared || isSetAtStartUp())
    return {};
  for (const Step* write : type_.steps(Effect::Assign)) {
    if (!isField(*write))
      continue;
    if (write->has(Trait::OnShortLived) ||
        (isHandle(write->value) && !(content == Content::SetUp && isHelper(write->value))))
      return {};
    for (Occurrence& way :
         !lasting && holds(*write, content) ? type_.occurrences(*write) : std::vector<Occurrence>())
      if (!lasting && way.entry->servesCaller() &&
          (way.entry->role < Role::Overridable || way.entry->isRoute()) && !lastsOneEvent(way) &&
          !belongsToWorkInFlight(way) && !remembersAnswer(way)) {
        const std::optional<double> window = windowOf(way);
        if (window ? *window <= minuteMs
                   : content == Content::Restriction && holdsWithin(write->value, Kind::Time))
          return {};
        // A count that the clock starts afresh is meant to last until then.
        if (content != Content::Restriction && content != Content::GivenOrMadeUp &&
            !(content == Content::Total && window) && isMeantToLapse())
          return {};
        lasting = std::move(way);
      }
  }
  return lasting;
}

Occurrence FieldWrites::unsavedAddition() const {
  const Paths toSave(
      type_, Scenario::Succeeding,
      {{Effect::Write, Effect::Remote}, [&](const Step& it) { return isGiven(it, field_); }, anyStep},
      [&](const Value& condition) { return !condition.origins.mentions(field_); });
  for (const Step* write : type_.steps(Effect::Assign)) {
    const bool adds = write->has(Trait::Mutates) && write->name.empty()
                          ? write->value.origins.has(Source::Input)
                          : write->value.origins.hasAny({Source::Incremented, Source::Adjusted}) &&
                                write->value.origins.mentions(field_);
    if (!fills(*write) || !adds || !write->keepsInField() || field_.isShared || isHandle(write->value))
      continue;
    for (Occurrence& way : type_.occurrences(*write))
      if (way.entry->isAskedFor() && alsoSetsAlarm(way) &&
          !reaches(stepsAround(way.path), {{Effect::Write},
                                           [&](const Step& it) {
                                             return it.value.origins.mentions(field_) ||
                                                    it.value.origins.has(Source::Input) ||
                                                    it.argument(0).origins.has(Source::Input);
                                           }}) &&
          !reaches(stepsAfter(way.path), {{Effect::Timeout, Effect::Interval}, anyStep, anyStep}) &&
          std::ranges::none_of(way.path, [&](const Step* it) { return toSave.mustAfter(*it); }))
        return std::move(way);
  }
  return {};
}

Occurrence FieldWrites::positionFor(const Occurrence& read) const {
  const auto isAgainstOutside = [&](const Comparison& test, bool) {
    const bool isLeft = test.left.origins.mentions(field_);
    const Origins other = (isLeft ? test.right : test.left).origins;
    return test.comparesSize() && (isLeft || test.right.origins.mentions(field_)) &&
           other.hasAny({Source::Input, Source::Remote}) &&
           !other.hasAny({Source::Clock, Source::Field, Source::Config});
  };
  const Step* branch = branchOn(read.step());
  return branch && anyTestIn(branch->value, true, isAgainstOutside) && !isEverLoaded()
             ? lasting(Content::Total)
             : Occurrence();
}

Occurrence FieldWrites::ofSocket() const {
  const auto isSocket = [](const Value& it) { return it.origins.has(Source::Socket); };
  const auto wrapsSocket = [&](const Atom& it) {
    return it.kind == Kind::Object && std::ranges::any_of(it.object->slots, isSocket, &Slot::value);
  };
  const auto hasHibernatableSocket = [](const Occurrence& way) {
    return way.entry->role == Role::Socket || way.entry->name == "onConnect" ||
           reaches(stepsAround(way.path), {{Effect::AcceptHibernatable}});
  };
  Occurrence found;
  for (const Step* write : type_.steps(Effect::Assign)) {
    if (!fills(*write) || write->has(Trait::OnShortLived) || field_.isShared)
      continue;
    // It is filled again from the sockets that the platform has kept, unless that takes an entry to be there.
    const auto needsEntry = [&](const Guard& it) {
      return it.form == Guard::Form::Enclosing && it.condition.origins.mentions(field_) &&
             !testsPresence(it, field_, false);
    };
    const auto goesThroughSockets = [](const Step* it) {
      return it->loop && it->loop->subject.origins.has(Source::Sockets);
    };
    if (!findGuard(type_.occurrence(*write).path, needsEntry) &&
        ((write->value.origins.has(Source::Sockets) && !write->value.origins.has(Source::Input)) ||
         std::ranges::any_of(type_.occurrence(*write).path, goesThroughSockets)))
      return {};
    if (!found && (isSocket(write->value) || std::ranges::any_of(write->value.atoms(), wrapsSocket) ||
                   (isSocket(write->argument(0)) && write->value.origins.has(Source::Input) &&
                    !(holdsWithin(write->value, Kind::Time) && windowOf(type_.occurrence(*write))))))
      for (Occurrence& way : type_.occurrences(*write))
        if (!found && hasHibernatableSocket(way) && (way.entry->role != Role::Socket || !lastsOneEvent(way)))
          found = std::move(way);
  }
  return found && !isMeantToLapse() ? found : Occurrence();
}

Occurrence FieldWrites::markFor(const Occurrence& wake) const {
  const Step* branch = branchOn(wake.step());
  const auto needsMark = [&](const Guard& it) {
    bool holds = it.holds;
    for (const Term* term = it.condition.term;
         term && (term->kind == Term::Kind::Not || term->kind == Term::Kind::When); term = term->left.term)
      holds = holds != (term->kind == Term::Kind::Not);
    return it.branch == branch && (holds || it.condition.origins.places().size() == 1) &&
           testsPresence(it, field_, true);
  };
  const auto works = [&](const Step& it) {
    return it.findGuard(needsMark) && it.reach().hasAny(durableWrites | waits);
  };
  if (!branch || field_.isShared || isEverLoaded() || !isGivenUp(field_) ||
      std::ranges::none_of(branch->owner->steps, [&](const Step* it) { return works(*it); }))
    return {};
  Occurrence found;
  for (const Change& change : Cells::of(type_).changesOf(field_))
    for (Occurrence& way : change.value.truth() == true && change.value.has(Kind::Boolean)
                               ? type_.occurrences(*change.step)
                               : std::vector<Occurrence>()) {
      // What start-up or the handler itself sets is there when it is needed.
      if (!way.entry->servesCaller())
        return {};
      if (!found && way.entry->isAskedFor() && !lastsOneEvent(way) && alsoSetsAlarm(way))
        found = std::move(way);
    }
  return found;
}

} // namespace durable
