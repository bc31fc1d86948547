#include "checks/facts/lost_state.h"

#include "checks/facts/alarms.h"
#include "checks/platform/vocabulary.h"

namespace durable {
namespace {

using Kind = Atom::Kind;

/// Where a value can be got back from after a wake.
constexpr Sources lastingSources{Source::Stored, Source::Sockets, Source::Remote, Source::Unresolved};

/// A timer, a promise or a callback belongs to work in flight, which keeps the object awake.
bool isHandle(const Value& value) {
  bool found = false;
  forEachAtomWithin(value, [&](const Atom& atom) {
    found |=
        (!atom.isData() && atom.kind != Kind::Object) || (atom.kind == Kind::Object && atom.object->type);
  });
  return found;
}

/// `if (this.owner === id) this.owner = null` does right by an empty field.
bool onlyDecidesOwnReset(const Step& read) {
  for (const Step* branch : stepsOf(*read.owner).subspan(read.index + 1))
    if (branch->is(Effect::Branch) && branch->at.span.contains(read.at.span)) {
      const auto resets = [&](const Guard&, const Step& step) {
        return step.place && step.place->sharesKeyWith(*read.place) &&
               (step.is(Effect::Recall) || step.value.isNothing());
      };
      return encloses(*branch, resets) && !encloses(*branch, std::not_fn(resets));
    }
  return false;
}

/// `this.sessions.delete(socket)` names the field without needing what is in it.
bool onlyChanges(const Step& read) {
  return onlyDecidesOwnReset(read) ||
         std::ranges::any_of(stepsOf(*read.owner).subspan(read.index + 1), [&](const Step* step) {
           return step->is(Effect::Assign) && step->place && step->place->sharesKeyWith(*read.place) &&
                  step->at.span.contains(read.at.span);
         });
}

class FieldJudge {
public:
  FieldJudge(const DurableClass& type, const Place& field) : type_(type), field_(field) {}

  /// A write by which a caller leaves something for a later event. Empty if the field is meant to reset.
  Occurrence lastingWrite() const {
    Occurrence lasting;
    if (vocabulary::namesTransient(field_.key) || isSetAtStartUp())
      return {};
    for (const Step* write : type_.steps(Effect::Assign)) {
      if (!isField(*write))
        continue;
      if (write->has(Trait::OnShortLived) || isHandle(write->value))
        return {};
      const bool isGiven = write->value.origins.hasAny({Source::Input, Source::Stream}) &&
                           !write->value.origins.has(Source::Incremented);
      for (Occurrence& way : isGiven && !lasting ? type_.occurrences(*write) : std::vector<Occurrence>())
        if (!lasting && way.entry->servesCaller() && way.entry->role != Role::Handler && !lastsOneEvent(way))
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
      const bool isFallback = step.findGuard([&](const Guard& guard) {
        return guard.anyTest([&](const Comparison& test, bool holds) {
          const bool isEmpty =
              test.operation.empty() ? !holds : test.operation == "==" && holds && test.right.isNothing();
          return isEmpty && test.left.origins.mentions(field_);
        });
      });
      return (fills(step) && step.value.origins.hasAny(lastingSources)) ||
             (isFallback && (reaches(step, {{Effect::Read}}) || reaches(step, {{Effect::Assign}, fills})));
    };
    return !findFirst(stepsOf(*read.entry->code), {{Effect::Assign, Effect::Read, Effect::Call}, reloads})
                .empty();
  }

private:
  bool isField(const Step& step) const {
    return step.is(Effect::Assign) && step.place && step.place->sharesKeyWith(field_);
  }

  bool isSetAtStartUp() const {
    const auto restores = [&](const Path& path) {
      return path.back()->value.origins.hasAny(lastingSources) || findGuard(path, [](const Guard& guard) {
               return guard.condition.origins.hasAny(lastingSources);
             });
    };
    return std::ranges::any_of(
        findAll(stepsOf(*type_.startUp().code),
                {{Effect::Assign}, [&](const Step& step) { return isField(step); }, anyStep}),
        restores);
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
  if (entry.role == Role::Socket)
    return type.hibernatesSockets() && type.steps(Effect::Interval).empty();
  bool isArmed = false;
  for (const Step* arm : entry.isWake() ? type.steps(Effect::Arm) : std::vector<const Step*>())
    if (std::ranges::count(type.wokenBy(*arm), &entry) > 0) {
      if (delayOf(type, *arm).longest.value_or(hibernationMs) >= hibernationMs)
        return true;
      isArmed = true;
    }
  return entry.isWake() && !isArmed;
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
    for (Path& path : findAll(stepsOf(*entry.code), {{Effect::Recall}, std::not_fn(onlyChanges)})) {
      const Place& field = *path.back()->place;
      const FieldJudge judge(type, field);
      const auto [write, isNew] = writes.try_emplace(&field);
      if (isNew)
        write->second = judge.lastingWrite();
      Occurrence read{&entry, std::move(path)};
      if (!write->second || judge.isMadeUpFor(read))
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
  return found;
}

} // namespace durable
