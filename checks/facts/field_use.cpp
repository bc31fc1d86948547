#include "checks/facts/field_use.h"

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

bool comesFrom(const Value& value, const Step& read) {
  bool found = false;
  forEachTermOf(value,
                [&](const Term& term) { found |= term.kind == Term::Kind::Result && term.step == &read; });
  return found;
}

/// Its function takes the value from storage or a socket where it can: by an earlier `return`, or on the
/// other side of `||` or `??`.
bool hasOtherSource(const DurableClass& type, const Step& read) {
  const auto isKept = [&](const Value& it) {
    return !it.origins.mentions(*read.place) &&
           type.sourcesBehind(it.origins).hasAny({Source::Stored, Source::Sockets});
  };
  bool found = false;
  bool hasReturnedKept = false;
  for (const Step* step : read.owner->steps) {
    hasReturnedKept |= step->is(Effect::Return) && step->index < read.index && isKept(step->value);
    found |= hasReturnedKept && step->is(Effect::Return) && step->at.span.contains(read.at.span);
    if (step->index > read.index && !step->is(Effect::Branch) && step->value.origins.mentions(*read.place))
      forEachTermOf(step->value, [&](const Term& it) {
        found |= (it.kind == Term::Kind::Or || it.kind == Term::Kind::Fallback) &&
                 ((comesFrom(it.left, read) && isKept(it.right)) ||
                  (comesFrom(it.right, read) && isKept(it.left)));
      });
  }
  return found;
}

/// Whether the guard is passed because the field is empty, or else because it is not.
bool testsPresence(const Guard& guard, const Place& field, bool isPresent) {
  return guard.anyTest([&](const Comparison& test, bool holds) {
    const bool isPlain = test.operation.empty() || (test.operation == "==" && test.right.isNothing());
    return isPlain && (holds == test.operation.empty()) == isPresent && test.left.origins.mentions(field);
  });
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

} // namespace

bool canBeGotBack(Origins origins) {
  return origins.hasAny({Source::Stored, Source::Sockets, Source::Remote}) ||
         (origins.has(Source::Unresolved) && !origins.has(Source::Input));
}

FieldUse FieldUse::of(const DurableClass& type, const Step& read) {
  return {type, memberOf(*read.place, read.name)};
}

bool FieldUse::isField(const Step& step) const {
  return step.is(Effect::Assign) && step.place && step.place->overlaps(field_);
}

bool FieldUse::fills(const Step& step) const {
  const bool marksEntry =
      step.has(Trait::Mutates) && step.name != field_.member && !step.name.empty() && step.value.constant();
  return isField(step) && !step.value.isNothing() && !marksEntry;
}

std::vector<const Step*> FieldUse::reads() const {
  std::vector<const Step*> found = type_.readsOf(field_);
  std::erase_if(found, [&](const Step* it) { return !memberOf(*it->place, it->name).overlaps(field_); });
  return found;
}

bool FieldUse::isEverLoaded() const {
  return std::ranges::any_of(type_.steps(Effect::Assign), [&](const Step* it) {
    const Origins origins = it->value.origins;
    return isField(*it) && origins.hasAny({Source::Stored, Source::Sockets}) && !origins.mentions(field_);
  });
}

const Step* FieldUse::branchOn(const Step& read) const {
  for (const Step* from : joined({&read}, type_.callersOf(*read.owner)))
    for (const Step* step : stepsOf(*from->owner).subspan(from->index + 1))
      if (step->is(Effect::Branch))
        return comesFrom(step->value, read) || step->at.span.contains(read.at.span) ? step : nullptr;
  return nullptr;
}

bool FieldUse::onlyChanges(const Step& read) const {
  const auto resets = [&](const Guard&, const Step& step) { return onlyEmpties(step); };
  const Step* branch = branchOn(read);
  return (branch && encloses(*branch, resets) && !encloses(*branch, std::not_fn(resets))) ||
         onlyPrunes(read) ||
         std::ranges::any_of(stepsOf(*read.owner).subspan(read.index + 1), [&](const Step* step) {
           return step->is(Effect::Assign) && step->place && step->place->sharesKeyWith(field_) &&
                  step->at.span.contains(read.at.span) &&
                  (isField(*step) || !step->value.origins.mentions(field_));
         });
}

bool FieldUse::onlyEmpties(const Step& step) const {
  return step.place && step.place->sharesKeyWith(field_) &&
         (step.is(Effect::Recall) || step.value.isNothing());
}

/// It is read by a loop that does nothing but take entries out of it.
bool FieldUse::onlyPrunes(const Step& read) const {
  const auto steps = stepsOf(*read.owner);
  const auto removal = std::ranges::find_if(steps, [&](const Step* it) {
    return isField(*it) && it->loop && it->loop->at.span.contains(read.at.span);
  });
  return removal != steps.end() && std::ranges::all_of(steps, [&](const Step* it) {
           return !it->isIn(*(*removal)->loop) || onlyEmpties(*it) ||
                  Effects{Effect::Join, Effect::Branch, Effect::Loop}.has(it->effect);
         });
}

Occurrence FieldUse::lastingWrite(Content content) const {
  Occurrence lasting;
  if (field_.isShared || isSetAtStartUp() || isMeantToLapse())
    return {};
  for (const Step* write : type_.steps(Effect::Assign)) {
    if (!isField(*write))
      continue;
    if (write->has(Trait::OnShortLived) || isHandle(write->value))
      return {};
    const Origins origins = write->value.origins;
    const bool isTotal = origins.hasAny({Source::Incremented, Source::Adjusted}) &&
                         !write->value.has(Kind::Object) && origins.mentions(field_);
    const bool isWanted = content == Content::Total
                              ? isTotal && !failureOn(type_, type_.occurrence(*write).path)

                              : (origins.hasAny({Source::Input, Source::Stream}) ||
                                 (content == Content::GivenOrMadeUp && origins.has(Source::Random))) &&
                                    !origins.has(Source::Incremented) && !putsBack(*write);
    for (Occurrence& way : isWanted && !lasting ? type_.occurrences(*write) : std::vector<Occurrence>())
      if (!lasting && way.entry->servesCaller() &&
          (way.entry->role < Role::Overridable || way.entry->isRoute()) && !lastsOneEvent(way) &&
          !belongsToWorkInFlight(way)) {
        if (expiresSoon(way))
          return {};
        lasting = std::move(way);
      }
  }
  return lasting;
}

Occurrence FieldUse::unsavedAddition() const {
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
      if (way.entry->isAskedFor() && reaches(stepsAround(way.path), {{Effect::Arm}, anyStep, anyStep}) &&
          !reaches(stepsAround(way.path), {{Effect::Write},
                                           [&](const Step& it) {
                                             return it.value.origins.mentions(field_) ||
                                                    it.value.origins.has(Source::Input);
                                           }}) &&
          !reaches(stepsAfter(way.path), {{Effect::Timeout, Effect::Interval}, anyStep, anyStep}) &&
          std::ranges::none_of(way.path, [&](const Step* it) { return toSave.mustAfter(*it); }))
        return std::move(way);
  }
  return {};
}

Occurrence FieldUse::positionFor(const Occurrence& read) const {
  const auto isAgainstOutside = [&](const Comparison& test, bool) {
    const bool isLeft = test.left.origins.mentions(field_);
    const Origins other = (isLeft ? test.right : test.left).origins;
    return test.comparesSize() && (isLeft || test.right.origins.mentions(field_)) &&
           other.hasAny({Source::Input, Source::Remote}) &&
           !other.hasAny({Source::Clock, Source::Field, Source::Config});
  };
  const Step* branch = branchOn(read.step());
  return branch && anyTestIn(branch->value, true, isAgainstOutside) && !isEverLoaded()
             ? lastingWrite(Content::Total)
             : Occurrence();
}

Occurrence FieldUse::socketWrite() const {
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
    // It is filled again from the sockets that the platform has kept.
    const auto goesThroughSockets = [](const Step* it) {
      return it->loop && it->loop->subject.origins.has(Source::Sockets);
    };
    if ((write->value.origins.has(Source::Sockets) && !write->value.origins.has(Source::Input)) ||
        std::ranges::any_of(type_.occurrence(*write).path, goesThroughSockets))
      return {};
    if (!found && (isSocket(write->value) || std::ranges::any_of(write->value.atoms(), wrapsSocket) ||
                   (isSocket(write->argument(0)) && write->value.origins.has(Source::Input) &&
                    !write->value.origins.has(Source::Clock))))
      for (Occurrence& way : type_.occurrences(*write))
        if (!found && hasHibernatableSocket(way) && (way.entry->role != Role::Socket || !lastsOneEvent(way)))
          found = std::move(way);
  }
  return found && !isMeantToLapse() ? found : Occurrence();
}

Occurrence FieldUse::markFor(const Occurrence& wake) const {
  const Step* branch = branchOn(wake.step());
  const auto needsMark = [&](const Guard& it) {
    return it.branch == branch && (it.holds || it.condition.origins.places().size() == 1) &&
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
      if (!found && way.entry->isAskedFor() && !lastsOneEvent(way) &&
          reaches(stepsAround(way.path), {{Effect::Arm}, anyStep, anyStep}))
        found = std::move(way);
    }
  return found;
}

bool FieldUse::isRefilledFor(const Occurrence& read) const {
  const auto fillsIt = [&](const Step& step) { return fills(step); };
  const auto reloads = [&](const Step& step) {
    const Guard* test =
        step.findGuard([&](const Guard& guard) { return testsPresence(guard, field_, false); });
    // Past `if (this.name && other) return`, the field may be there or not.
    const bool isFallback = test && !test->anyTest([&](const Comparison& it, bool) {
      return !it.operation.empty() && !it.right.isNothing() &&
             (test->form != Guard::Form::Enclosing || it.sources().has(Source::Input));
    });
    // One entry that a message adds brings none of the others back.
    const bool addsOne = step.has(Trait::Mutates) && !step.loop && step.value.origins.has(Source::Input);
    return (fills(step) && canBeGotBack(step.value.origins) && !step.value.origins.has(Source::Adjusted) &&
            !addsOne) ||
           (isFallback && (reaches(step, {{Effect::Read}}) || reaches(step, {{Effect::Assign}, fillsIt})));
  };
  const auto replaces = [&](const Step& step) { return fills(step) && !step.value.origins.mentions(field_); };
  return hasOtherSource(type_, read.step()) || isSkippedAfterWake(read) ||
         reaches(stepsBefore(read.path), {{Effect::Assign}, replaces}) ||
         reaches(stepsOf(*read.entry->code), {{Effect::Assign, Effect::Read, Effect::Call}, reloads});
}

bool FieldUse::isReplacedAfter(const Occurrence& read) const {
  const auto replaces = [&](const Step& step) {
    const std::optional<Change> change =
        fills(step) && !step.has(Trait::Lengthens) ? changeBy(step, field_) : std::nullopt;
    return change && (change->kind != Change::Kind::Clear || step.value.count > 1) &&
           (step.name.empty() || step.name == field_.member || !step.has(Trait::Mutates)) &&
           !step.findGuard([&](const Guard& guard) { return testsPresence(guard, field_, true); });
  };
  // This call's arguments may rule out a branch that another's take.
  const auto isReplacedInSharedCode = [&](const Occurrence& other) {
    const auto shared = std::ranges::mismatch(other.path.rbegin(), other.path.rend(), read.path.rbegin(),
                                              read.path.rend(), {}, &Step::at, &Step::at);
    return reaches(stepsAfter(Path(shared.in1.base(), other.path.end())), {{Effect::Assign}, replaces});
  };
  const auto isReplacedThere = [&](const Step* it) {
    return it->at == read.step().at && std::ranges::any_of(type_.occurrences(*it), isReplacedInSharedCode);
  };
  return reaches(stepsAround(read.path), {{Effect::Assign}, replaces}) ||
         std::ranges::any_of(reads(), isReplacedThere);
}

/// The read is behind a test for another field that is only ever set along with this one.
bool FieldUse::isSkippedAfterWake(const Occurrence& read) const {
  return findGuard(read.path, [&](const Guard& guard) {
    return std::ranges::any_of(guard.condition.origins.places(), [&](const Place* other) {
      const FieldUse use(type_, *other);
      const auto isSetTogether = [&](const Step* it) {
        return reaches(stepsOf(*it->owner), {{Effect::Assign}, [&](const Step& own) { return fills(own); }});
      };
      std::vector<const Step*> writes = type_.steps(Effect::Assign);
      std::erase_if(writes, [&](const Step* it) { return !use.fills(*it); });
      return !other->isStored() && !other->sharesKeyWith(field_) && guard.form != Guard::Form::PossibleExit &&
             testsPresence(guard, *other, true) && isGivenUp(*other) &&
             std::ranges::all_of(writes, isSetTogether);
    });
  });
}

/// Every use tests it first, and it is a claim that events give up, or a caller who finds it gone is told so.
bool FieldUse::isMeantToLapse() const {
  bool tells = false;
  const bool isAlwaysTested = std::ranges::all_of(reads(), [&](const Step* read) {
    const Step* branch = branchOn(*read);
    tells |=
        branch && encloses(*branch, [&](const Guard& guard, const Step& step) {
          return testsPresence(guard, field_, false) && (step.is(Effect::Send) || step.is(Effect::Throw));
        });
    return branch || findGuard(type_.occurrence(*read).path,
                               [&](const Guard& guard) { return testsPresence(guard, field_, true); });
  });
  return isAlwaysTested && (tells || isGivenUp(field_));
}

/// It is kept by the clock, for a minute at most or for a time that is not known.
bool FieldUse::expiresSoon(const Occurrence& write) const {
  constexpr double minuteMs = 60'000;
  bool isTimed = false;
  double window = 0;
  const auto note = [&](const Value& value, bool endsIt = true) {
    isTimed |= endsIt;
    window = std::max(window, longestSpanIn(value));
  };
  // The time may be a part of the key.
  for (const Step* step : write.path)
    if (const Value key = step->argument(0); key.origins.has(Source::Clock) && !key.has(Kind::Object))
      note(key);
  // Or it is put in this field or one beside it, and compared with the clock later.
  for (const Step* dated : type_.steps(Effect::Assign)) {
    const bool isBeside = dated->place && dated->owner->function == write.step().owner->function &&
                          dated->place->owner == field_.owner && areOneEvent(type_.occurrence(*dated), write);
    if (!(isField(*dated) || isBeside) || !dated->value.origins.has(Source::Clock))
      continue;
    const auto comparesIt = [&](const Value& test) {
      return test.has(Kind::Test) && test.origins.has(Source::Clock) && test.origins.mentions(*dated->place);
    };
    // A time that is only looked at ends nothing.
    const Search changesIt{{Effect::Assign},
                           [&](const Step& it) { return isField(it) || it.place == dated->place; }};
    for (const Step* read : type_.readsOf(*dated->place))
      for (const Step* step : read->owner->steps)
        if (comparesIt(step->value)) {
          note(step->value, reaches(stepsOf(*read->owner), changesIt));
          note(dated->value, false);
        }
    const bool isWindow = dated->value.origins.mentions(*dated->place) &&
                          dated->value.origins.hasAny({Source::Cut, Source::Extended, Source::Incremented});
    forEachAtomWithin(dated->value, [&](const Atom& it) {
      if (it.kind == Kind::Time && (it.number != 0 || isWindow))
        note({&it, 1});
    });
  }
  // A time of day that is only reported is made good by the next report.
  const Atom* kept = write.step().value.count == 1 ? write.step().value.find(Kind::Time) : nullptr;
  return (isTimed || (kept && kept->number == 0)) && window <= minuteMs;
}

/// It gives the field the value that was read from it earlier.
bool FieldUse::putsBack(const Step& write) const {
  bool isOwnValue = false;
  forEachTermOf(write.value, [&](const Term& it) {
    isOwnValue |= it.kind == Term::Kind::Result && it.step->place && it.step->place->overlaps(field_);
  });
  return isOwnValue && !write.has(Trait::Mutates) &&
         !write.value.origins.hasAny({Source::Adjusted, Source::Extended});
}

/// Some event sets it back to nothing.
bool FieldUse::isGivenUp(const Place& field) const {
  return std::ranges::any_of(Cells::of(type_).changesOf(field), [&](const Change& it) {
    return it.step->is(Effect::Assign) && it.value.truth() == false &&
           it.step->place->member == field.member && !it.step->name.empty() &&
           type_.occurrence(*it.step).entry->role != Role::StartUp;
  });
}

bool FieldUse::isSetAtStartUp() const {
  const auto restores = [&](const Path& path) {
    return canBeGotBack(path.back()->value.origins) ||
           findGuard(path, [](const Guard& guard) { return canBeGotBack(guard.condition.origins); });
  };
  return std::ranges::any_of(
      findAll(stepsOf(*type_.startUp().code),
              {{Effect::Assign}, [&](const Step& step) { return isField(step); }, anyStep}),
      restores);
}

/// It is set only while something else in memory is, so it is part of work that is under way.
bool FieldUse::belongsToWorkInFlight(const Occurrence& write) const {
  return findGuard(write.path, [&](const Guard& guard) {
    return std::ranges::any_of(guard.condition.origins.places(), [&](const Place* other) {
      return !other->sharesKeyWith(field_) && isGivenUp(*other) && guard.form != Guard::Form::PossibleExit &&
             testsPresence(guard, *other, true);
    });
  });
}

/// The event that sets it goes on to clear it, or to start the work that it describes.
bool FieldUse::lastsOneEvent(const Occurrence& write) const {
  const std::vector<const Step*> after = stepsAfter(write.path);
  const Search clears{{Effect::Assign},
                      [&](const Step& step) {
                        const bool restores = !step.has(Trait::Mutates) &&
                                              step.value.origins.mentions(field_) &&
                                              step.owner == write.step().owner;
                        return isField(step) && (step.value.isNothing() || restores);
                      },
                      [](const Step& step) { return step.timing != Timing::Handler; }};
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

} // namespace durable
