#include "checks/facts/field_use.h"

#include "checks/facts/cells.h"
#include "checks/facts/requests.h"

namespace durable {
namespace {

bool comesFrom(const Value& value, const Step& read) {
  bool found = false;
  forEachTermOf(value,
                [&](const Term& term) { found |= term.kind == Term::Kind::Result && term.step == &read; });
  return found;
}

/// It puts in a key alone, or a count, record or list that says nothing yet.
bool isBlank(const Step& write) {
  const Atom* made = write.value.find(Atom::Kind::Object);
  const auto isDefault = [](const Slot& it) {
    return !it.value.open && (it.value.has(Atom::Kind::Time) || it.value.least() == 0.0);
  };
  return write.traits.hasAny({Trait::AddsKey, Trait::Empties}) ||
         (write.value.constant() && write.value.least() == 0.0) ||
         (write.has(Trait::Mutates) && made && !made->object->type && !canBeGotBack(write.value.origins) &&
          made->object->elements.isUnset() && std::ranges::all_of(made->object->slots, isDefault));
}

/// Whether a search from the steps beside the read finds one that is not on another route.
bool inSameEvent(const Occurrence& read, const Path& beside, const Search& search) {
  return std::ranges::any_of(findAll(beside, search), [&](const Path& it) {
    return areOneEvent(read, {read.entry, branchOff(read.path, it)});
  });
}

/// Only a run that finds something in the field gets past the guard.
bool needsField(const Guard& guard, const Place& field) {
  const Origins asked = guard.condition.origins;
  return guard.form != Guard::Form::PossibleExit && testsPresence(guard, field, true) &&
         std::ranges::all_of(asked.places(), [&](const Place* it) { return it->sharesKeyWith(field); }) &&
         !asked.has(Source::Input);
}

/// As in `this.queue = await drain(this.queue)`: the work is done on what the field held.
bool keepsWhatIsLeft(const Step& write, const Step& read) {
  return write.owner == read.owner && write.index > read.index && write.at.span.contains(read.at.span) &&
         reaches(stepsOf(*read.owner).subspan(read.index, write.index - read.index),
                 {waits | durableWrites, [&](const Step& it) { return isGiven(it, *read.place); }});
}

} // namespace

bool testsPresence(const Guard& guard, const Place& field, bool isPresent) {
  return guard.anyTest([&](const Comparison& test, bool holds) {
    const bool isPlain = test.operation.empty() || (test.operation == "==" && test.right.isNothing());
    return isPlain && (holds == test.operation.empty()) == isPresent && test.left.origins.mentions(field);
  });
}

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

bool FieldUse::setsOneMember(const Step& step) const {
  return step.has(Trait::Mutates) && !step.name.empty() && step.name != field_.member;
}

bool FieldUse::needsRecord(const Step& step) const {
  return step.has(Trait::Mutates) && step.place->member != field_.member &&
         field_.owner == type_.type().definition &&
         !reaches(stepsOf(*type_.startUp().code),
                  {{Effect::Assign}, [&](const Step& it) { return fills(it); }, notHandedOn});
}

bool FieldUse::fills(const Step& step) const {
  return isField(step) && !step.value.isNothing() && !(setsOneMember(step) && step.value.constant());
}

std::vector<const Step*> FieldUse::reads() const {
  std::vector<const Step*> found = type_.readsOf(field_);
  std::erase_if(found, [&](const Step* it) { return !memberOf(*it->place, it->name).overlaps(field_); });
  return found;
}

bool FieldUse::isEverLoaded() const {
  return std::ranges::any_of(type_.steps(Effect::Assign), [&](const Step* it) {
    const Origins origins = it->value.origins;
    return isField(*it) && origins.hasAny({Source::Stored, Source::Sockets}) && !origins.mentions(field_) &&
           !origins.isCutShort();
  });
}

const Step* FieldUse::branchOn(const Step& read) const {
  for (const Step* from : joined({&read}, type_.callersOf(*read.owner))) {
    // What is looked up in the field is no longer known to come from this read, unless nothing came between.
    bool isNext = from == &read || read.owner->result.origins.mentions(*read.place);
    for (const Step* step : stepsOf(*from->owner).subspan(from->index + 1)) {
      if (step->is(Effect::Branch))
        return comesFrom(step->value, read) || step->at.span.contains(read.at.span) ||
                       (isNext && step->value.origins.mentions(*read.place))
                   ? step
                   : nullptr;
      isNext &= step->is(Effect::Join);
    }
  }
  return nullptr;
}

bool FieldUse::isTestedBy(const Occurrence& read) const {
  return branchOn(read.step()) ||
         findGuard(read.path, [&](const Guard& guard) { return testsPresence(guard, field_, true); });
}

bool FieldUse::onlyChanges(const Step& read) const {
  const Step* branch = branchOn(read);
  const auto hangsOnIt = [&](const Step* it) {
    return it->findGuard([&](const Guard& guard) { return guard.branch == branch; }) != nullptr;
  };
  const auto changesIt = [&](const Step* it) {
    return hangsOnIt(it) && (onlyEmpties(*it) || (isField(*it) && it->has(Trait::Lengthens)));
  };
  const auto doesMore = [&](const Step* it) {
    return hangsOnIt(it) && !changesIt(it) && !(it->is(Effect::Return) && it->value.isNothing());
  };
  return (branch && std::ranges::any_of(branch->owner->steps, changesIt) &&
          std::ranges::none_of(branch->owner->steps, doesMore)) ||
         onlyPrunes(read) ||
         std::ranges::any_of(stepsOf(*read.owner).subspan(read.index + 1), [&](const Step* step) {
           return step->is(Effect::Assign) && step->place && step->place->sharesKeyWith(field_) &&
                  step->at.span.contains(read.at.span) &&
                  (isField(*step) || !step->value.origins.mentions(field_)) && !keepsWhatIsLeft(*step, read);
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

bool FieldUse::hasOtherSource(const Step& read) const {
  const auto isKept = [&](const Value& it) {
    return !it.origins.mentions(*read.place) &&
           type_.sourcesBehind(it.origins).hasAny({Source::Stored, Source::Sockets});
  };
  const auto isLookedUp = [&](const Value& it) {
    return it.count == 0 && !it.origins.mentions(*read.place) && canBeGotBack(it.origins);
  };
  const auto isMissing = [&](const Comparison& test, bool holds) {
    return isKept(test.left) &&
           (test.operation.empty() ? !holds : test.operation == "==" && holds && test.right.isNothing());
  };
  // `if (this.peer) return this.peer; return lookUp()`, also with the test in a function of its own.
  const auto looksUpInstead = [&](const Step* step) {
    return step->is(Effect::Return) && step->value.open && step->value.count == 0 &&
           !step->value.origins.has(Source::Input) && !step->value.origins.sources.empty() &&
           !isMadeFrom(step->value, *read.place) && isMadeFrom(step->owner->result, *read.place) &&
           step->findGuard([&](const Guard& it) {
             return it.form != Guard::Form::PossibleExit && testsPresence(it, field_, false);
           });
  };
  const Step* branch = branchOn(read);
  bool found =
      (read.guards && read.guards->form == Guard::Form::Enclosing && read.guards->anyTest(isMissing)) ||
      std::ranges::any_of((branch ? branch : &read)->owner->steps, looksUpInstead);
  // The other `return` comes first, or a test of what it gives chooses between the two.
  const bool prefersKept = std::ranges::any_of(read.owner->steps, [&](const Step* it) {
    return it->is(Effect::Return) && isKept(it->value) &&
           (it->index < read.index || (it->guards && isKept(it->guards->condition)));
  });
  for (const Step* step : read.owner->steps) {
    found |= prefersKept && step->is(Effect::Return) && step->at.span.contains(read.at.span);
    if (step->index > read.index && step->value.origins.mentions(*read.place))
      forEachTermOf(step->value, [&](const Term& it) {
        found |=
            ((it.kind == Term::Kind::Or && !step->is(Effect::Branch)) || it.kind == Term::Kind::Fallback) &&
            ((it.left.origins.mentions(*read.place) && (isKept(it.right) || isLookedUp(it.right))) ||
             (it.right.origins.mentions(*read.place) && isKept(it.left)));
      });
  }
  return found;
}

bool FieldUse::isRefilledFor(const Occurrence& read) const {
  // To start afresh brings nothing back.
  const auto fillsIt = [&](const Step& step) {
    return fills(step) && !isBlank(step) && (!step.has(Trait::Lengthens) || canBeGotBack(step.value.origins));
  };
  const auto isFallback = [&](const Step& step) {
    const Guard* test =
        step.findGuard([&](const Guard& guard) { return testsPresence(guard, field_, false); });
    // Past `if (this.name && other) return`, the field may be there or not.
    return test && !test->anyTest([&](const Comparison& it, bool) {
      return !it.operation.empty() && !it.right.isNothing() &&
             (test->form != Guard::Form::Enclosing || it.sources().has(Source::Input));
    }) && (reaches(step, {{Effect::Read}}) || reaches(step, {{Effect::Assign}, fillsIt}));
  };
  const auto loads = [&](const Step& step) {
    return fills(step) && canBeGotBack(step.value.origins) && !step.value.origins.has(Source::Adjusted) &&
           !keepsWhatIsLeft(step, read.step());
  };
  // One entry that a message adds brings none of the others back.
  const auto addsOne = [](const Path& it) {
    return it.back()->has(Trait::Mutates) && it.back()->value.origins.has(Source::Input) &&
           std::ranges::none_of(it, &Step::loop);
  };
  // What runs only while the field is there cannot bring it back.
  const auto mayRunWithout = [&](const Step& step) {
    return step.startsNow() && !step.findGuard([&](const Guard& it) { return needsField(it, field_); });
  };
  // One more item brings none of the others back, which matters unless each is saved under its own key.
  const auto savesAnItem = [&](const Step& it) { return !it.place->isSingle() && isGiven(it, field_); };
  const auto replaces = [&](const Step& step) {
    return fills(step) && !needsRecord(step) &&
           (!step.has(Trait::Lengthens) || reaches(stepsAfter(read.path), {{Effect::Write}, savesAnItem})) &&
           !step.value.origins.mentions(field_) && !(step.guards && isBlank(step));
  };
  const auto event = stepsOf(*read.entry->code);
  return hasOtherSource(read.step()) || isSkippedAfterWake(read) ||
         inSameEvent(read, stepsBefore(read.path), {{Effect::Assign}, replaces}) ||
         reaches(stepsBefore(read.path),
                 {{Effect::Escape}, [](const Step& it) { return it.name == "this"; }}) ||
         reaches(event, {{Effect::Assign, Effect::Read, Effect::Call}, isFallback}) ||
         !std::ranges::all_of(findAll(event, {{Effect::Assign}, loads, mayRunWithout}), addsOne);
}

bool FieldUse::isReplacedAfter(const Occurrence& read) const {
  const auto replaces = [&](const Step& step) {
    const std::optional<Change> change =
        fills(step) && !step.has(Trait::Lengthens) && !keepsWhatIsLeft(step, read.step())
            ? changeBy(step, field_)
            : std::nullopt;
    return change && (change->kind != Change::Kind::Clear || step.value.count > 1) && !setsOneMember(step) &&
           !needsRecord(step);
  };
  const Search replacement{{Effect::Assign}, replaces, [&](const Step& step) {
                             return step.startsNow() && !step.findGuard([&](const Guard& guard) {
                               return testsPresence(guard, field_, true);
                             });
                           }};
  // This call's arguments may rule out a branch that another's take.
  const auto isReplacedInSharedCode = [&](const Occurrence& other) {
    const auto shared = std::ranges::mismatch(other.path.rbegin(), other.path.rend(), read.path.rbegin(),
                                              read.path.rend(), {}, &Step::at, &Step::at);
    return reaches(stepsAfter(Path(shared.in1.base(), other.path.end())), replacement);
  };
  const auto isReplacedThere = [&](const Step* it) {
    return it != &read.step() && it->at == read.step().at &&
           std::ranges::any_of(type_.occurrences(*it), isReplacedInSharedCode);
  };
  return inSameEvent(read, stepsAround(read.path), replacement) ||
         std::ranges::any_of(reads(), isReplacedThere);
}

/// The read is behind a test for another field that is only ever set along with this one.
bool FieldUse::isSkippedAfterWake(const Occurrence& read) const {
  return findGuard(read.path, [&](const Guard& guard) {
    return std::ranges::any_of(guard.condition.origins.places(), [&](const Place* other) {
      const FieldUse use(type_, *other);
      const auto isSetAlone = [&](const Step* it) {
        return use.fills(*it) &&
               !reaches(stepsOf(*it->owner), {{Effect::Assign}, [&](const Step& own) { return fills(own); }});
      };
      return !other->isStored() && !other->sharesKeyWith(field_) && guard.form != Guard::Form::PossibleExit &&
             testsPresence(guard, *other, true) && isGivenUp(*other) &&
             std::ranges::none_of(type_.steps(Effect::Assign), isSetAlone);
    });
  });
}

bool FieldUse::isGivenUp(const Place& field) const {
  return std::ranges::any_of(Cells::of(type_).changesOf(field), [&](const Change& it) {
    return it.step->is(Effect::Assign) && it.value.truth() == false &&
           it.step->place->member == field.member && !it.step->name.empty() &&
           type_.occurrence(*it.step).entry->role != Role::StartUp;
  });
}

} // namespace durable
