#include "checks/facts/lost_fields.h"

#include "checks/facts/endless_chains.h"
#include "checks/facts/paths.h"

namespace durable {
namespace {

using Kind = Atom::Kind;

/// Whether a value with these origins can be had again after a wake.
bool canBeGotBack(Origins origins) {
  return origins.hasAny({Source::Stored, Source::Sockets, Source::Remote}) ||
         (origins.has(Source::Unresolved) && !origins.has(Source::Input));
}

/// A timer, a promise or a callback belongs to work in flight, which keeps the object awake.
bool isHandle(const Value& value) {
  bool found = false;
  forEachAtomWithin(value, [&](const Atom& atom) {
    found |=
        (!atom.isData() && atom.kind != Kind::Object) || (atom.kind == Kind::Object && atom.object->type);
  });
  return found;
}

bool isMadeFrom(const Value& value, const Step& read) {
  bool found = false;
  forEachTermOf(value,
                [&](const Term& term) { found |= term.kind == Term::Kind::Result && term.step == &read; });
  return found;
}

/// The branch whose condition the read is part of, in its own function or in one that asks that.
const Step* branchOn(const DurableClass& type, const Step& read) {
  for (const Step* from : joined({&read}, type.callersOf(*read.owner)))
    for (const Step* step : stepsOf(*from->owner).subspan(from->index + 1))
      if (step->is(Effect::Branch))
        return isMadeFrom(step->value, read) || step->at.span.contains(read.at.span) ? step : nullptr;
  return nullptr;
}

/// `if (this.owner === id) this.owner = null` does right by an empty field, and
/// `this.sessions.delete(socket)` names one without needing what is in it.
bool onlyChanges(const DurableClass& type, const Step& read) {
  const auto resets = [&](const Guard&, const Step& step) {
    return step.place && step.place->sharesKeyWith(*read.place) &&
           (step.is(Effect::Recall) || step.value.isNothing());
  };
  const Step* branch = branchOn(type, read);
  return (branch && encloses(*branch, resets) && !encloses(*branch, std::not_fn(resets))) ||
         std::ranges::any_of(stepsOf(*read.owner).subspan(read.index + 1), [&](const Step* step) {
           return step->is(Effect::Assign) && step->place && step->place->sharesKeyWith(*read.place) &&
                  step->at.span.contains(read.at.span);
         });
}

/// Whether the guard is passed because the field is empty, or else because it is not.
bool testsPresence(const Guard& guard, const Place& field, bool isPresent) {
  return guard.anyTest([&](const Comparison& test, bool holds) {
    const bool isPlain = test.operation.empty() || (test.operation == "==" && test.right.isNothing());
    return isPlain && (holds == test.operation.empty()) == isPresent && test.left.origins.mentions(field);
  });
}

class FieldJudge {
public:
  FieldJudge(const DurableClass& type, const Place& field) : type_(type), field_(field) {}

  /// A write by which a caller leaves something for a later event. Empty if the field is meant to reset.
  Occurrence lastingWrite() const {
    Occurrence lasting;
    if (isSetAtStartUp() || isMeantToLapse())
      return {};
    for (const Step* write : type_.steps(Effect::Assign)) {
      if (!isField(*write))
        continue;
      if (write->has(Trait::OnShortLived) || isHandle(write->value))
        return {};
      const bool isGiven = write->value.origins.hasAny({Source::Input, Source::Stream}) &&
                           !write->value.origins.has(Source::Incremented) && !putsBack(*write);
      for (Occurrence& way : isGiven && !lasting ? type_.occurrences(*write) : std::vector<Occurrence>())
        if (!lasting && way.entry->servesCaller() &&
            (way.entry->role < Role::Overridable || way.entry->isRoute()) && !lastsOneEvent(way) &&
            !belongsToWorkInFlight(way))
          lasting = std::move(way);
    }
    return lasting;
  }

  /// The handler fills the field itself, or has another source for when it is empty.
  bool isMadeUpFor(const Occurrence& read) const {
    const auto fills = [&](const Step& step) { return isField(step) && !step.value.isNothing(); };
    if (!findFirst(stepsBefore(read.path), {{Effect::Assign}, fills}).empty())
      return true;
    const auto reloads = [&](const Step& step) {
      const Guard* test =
          step.findGuard([&](const Guard& guard) { return testsPresence(guard, field_, false); });
      // Past `if (this.name && other) return`, the field may be there or not.
      const bool isFallback = test && !test->anyTest([&](const Comparison& it, bool) {
        return !it.operation.empty() && !it.right.isNothing() &&
               (test->form != Guard::Form::Enclosing || it.sources().has(Source::Input));
      });
      return (fills(step) && canBeGotBack(step.value.origins)) ||
             (isFallback && (reaches(step, {{Effect::Read}}) || reaches(step, {{Effect::Assign}, fills})));
    };
    return !findFirst(stepsOf(*read.entry->code), {{Effect::Assign, Effect::Read, Effect::Call}, reloads})
                .empty() ||
           // It remembers only the last such event, as a rate limit or a cache does.
           !findFirst(stepsAfter(read.path), {{Effect::Assign},
                                              [&](const Step& it) {
                                                return fills(it) && !it.findGuard([&](const Guard& guard) {
                                                  return testsPresence(guard, field_, true);
                                                }) && changeBy(it, field_) &&
                                                       changeBy(it, field_)->kind != Change::Kind::Clear &&
                                                       (it.name.empty() || !it.has(Trait::Mutates));
                                              }})
                .empty();
  }

  /// Every use tests it first, and it is a claim that events give up, or a caller who finds it gone is told
  /// so.
  bool isMeantToLapse() const {
    bool tells = false;
    const bool isAlwaysTested = std::ranges::all_of(type_.readsOf(field_), [&](const Step* read) {
      const Step* branch = branchOn(type_, *read);
      tells |=
          branch && encloses(*branch, [&](const Guard& guard, const Step& step) {
            return testsPresence(guard, field_, false) && (step.is(Effect::Send) || step.is(Effect::Throw));
          });
      return branch || findGuard(type_.occurrence(*read).path,
                                 [&](const Guard& guard) { return testsPresence(guard, field_, true); });
    });
    return isAlwaysTested && (tells || isGivenUp(field_));
  }

private:
  bool isField(const Step& step) const {
    return step.is(Effect::Assign) && step.place && step.place->sharesKeyWith(field_);
  }

  /// It gives the field the value that was read from it earlier.
  bool putsBack(const Step& write) const {
    bool isOwnValue = false;
    forEachTermOf(write.value, [&](const Term& it) {
      isOwnValue |= it.kind == Term::Kind::Result && it.step->place == &field_;
    });
    return isOwnValue && !write.has(Trait::Mutates) &&
           !write.value.origins.hasAny({Source::Adjusted, Source::Extended});
  }

  /// Some event sets it back to nothing.
  bool isGivenUp(const Place& field) const {
    return std::ranges::any_of(Cells::of(type_).changesOf(field), [&](const Change& it) {
      return it.step->is(Effect::Assign) && it.value.truth() == false &&
             it.step->place->member == field.member && !it.step->name.empty() &&
             type_.occurrence(*it.step).entry->role != Role::StartUp;
    });
  }

  bool isSetAtStartUp() const {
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
  bool belongsToWorkInFlight(const Occurrence& write) const {
    return findGuard(write.path, [&](const Guard& guard) {
      return std::ranges::any_of(guard.condition.origins.places(), [&](const Place* other) {
        return !other->sharesKeyWith(field_) && isGivenUp(*other) &&
               guard.form != Guard::Form::PossibleExit && testsPresence(guard, *other, true);
      });
    });
  }

  /// The event that sets it goes on to clear it, or to start the work that it describes.
  bool lastsOneEvent(const Occurrence& write) const {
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
    const bool holdsLiveSocket = !acceptsSocket && write.entry->code->effects.has(Effect::AcceptSocket) &&
                                 write.step().value.origins.has(Source::Stream);
    return holdsLiveSocket || (!acceptsSocket && !findFirst(after, clears).empty()) ||
           !findFirst(after, {{Effect::Interval}, anyStep, anyStep}).empty();
  }

  const DurableClass& type_;
  const Place& field_;
};

/// Whether the object may have hibernated before this entry point runs.
bool followsHibernation(const DurableClass& type, const EntryPoint& entry, double hibernationMs) {
  // A listener that start-up puts on a library's object fires as the sockets' messages are given to that.
  const bool isListener =
      entry.role == Role::Handler && entry.name == "on" &&
      !findFirst(stepsOf(*type.startUp().code),
                 {{Effect::Call}, [&](const Step& it) { return it.callee == entry.code; }, anyStep})
           .empty();
  // An interval that comes with the sockets keeps the object awake between their messages.
  const auto comesWithSockets = [&](const Step* interval) {
    return std::ranges::any_of(type.occurrences(*interval, anyStep), [](const Occurrence& it) {
      return it.entry->role != Role::Rpc && !it.entry->isWake() &&
             (it.entry->role != Role::Request || it.entry->code->effects.has(Effect::AcceptHibernatable));
    });
  };
  if (entry.role == Role::Socket || isListener)
    return type.hibernatesSockets() && std::ranges::none_of(type.steps(Effect::Interval), comesWithSockets);
  const auto wakesLate = [&](const Step* arm) {
    return std::ranges::count(type.wokenBy(*arm), &entry) > 0 &&
           delayOf(type, *arm).longest.value_or(hibernationMs) >= hibernationMs;
  };
  // A chain with no end outlasts the next restart, however short its period.
  const auto isEndless = [&](const EndlessChain& chain) {
    return chain.reArm.entry == &entry && chain.start;
  };
  const Framework* framework = type.type().framework;
  const bool isArmedOutOfView =
      type.steps(Effect::Arm).empty() && (type.isPartlyOutOfView() || (framework && framework->ownsAlarm));
  return entry.isWake() && (isArmedOutOfView || std::ranges::any_of(type.steps(Effect::Arm), wakesLate) ||
                            std::ranges::any_of(endlessChains(type), isEndless));
}

/// The caller's setting of a field that a framework's alarm goes by, unless some event loads it again.
Occurrence lostSetting(const DurableClass& type, std::string_view name) {
  const Place* field = nullptr;
  for (const Step* write : type.steps(Effect::Assign))
    for (const ClassValue* level = &type.type(); level && level->definition; level = level->base)
      if (write->place && write->place->key == name && write->place->owner == level->definition) {
        if (canBeGotBack(write->value.origins))
          return {};
        field = write->place;
      }
  return field ? FieldJudge(type, *field).lastingWrite() : Occurrence();
}

} // namespace

std::vector<LostField> lostFields(const DurableClass& type, double hibernationMs) {
  std::vector<LostField> found;
  // Code out of view that is given the object as it starts may fill any field.
  if (!findFirst(stepsOf(*type.startUp().code),
                 {{Effect::Escape}, [](const Step& step) { return step.name == "this"; }})
           .empty())
    return found;
  std::map<const Place*, Occurrence> writes;
  for (const EntryPoint& entry : type.entries()) {
    if (!followsHibernation(type, entry, hibernationMs))
      continue;
    const auto needsValue = [&](const Step& read) { return !onlyChanges(type, read); };
    for (Path& path : findAll(stepsOf(*entry.code), {{Effect::Recall}, needsValue})) {
      const Place& field = *path.back()->place;
      if (field.isStored())
        continue;
      const FieldJudge judge(type, field);
      const auto [write, isNew] = writes.try_emplace(&field);
      if (isNew)
        write->second = judge.lastingWrite();
      Occurrence read{&entry, std::move(path)};
      // A wake that can run the very assignment does that work itself.
      const auto isSameWrite = [at = write->second ? write->second.step().at : Location()](const Step& it) {
        return it.at == at;
      };
      if (!write->second || judge.isMadeUpFor(read) ||
          (entry.isWake() && !write->second.step().has(Trait::Mutates) &&
           !findFirst(stepsOf(*entry.code), {{Effect::Assign}, isSameWrite}).empty()))
        continue;
      const auto known =
          std::ranges::find_if(found, [&](const LostField& it) { return it.read.step().place == &field; });
      if (known == found.end())
        found.push_back({std::move(read), write->second});
      else if (known->read.step().at != read.step().at &&
               std::ranges::count(known->otherReads, read.step().at, &Step::at) == 0)
        known->otherReads.push_back(&read.step());
    }
  }
  if (const Framework* framework = type.type().framework)
    for (const std::string_view name : framework->alarmFields)
      if (Occurrence write = lostSetting(type, name);
          write && std::ranges::none_of(
                       found, [&](const LostField& it) { return it.write.step().at == write.step().at; }))
        found.push_back({{}, std::move(write)});
  return found;
}

} // namespace durable
