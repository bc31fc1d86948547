#include "checks/project/stubs.h"

#include "checks/project/callers.h"

namespace durable {
namespace {

using Kind = Atom::Kind;

const Atom* findWithin(const Value& value, Kind kind) {
  const Atom* found = nullptr;
  forEachAtomWithin(value, [&](const Atom& atom) { found = atom.kind == kind ? &atom : found; });
  return found;
}

bool keepsInField(const Step& assignment) {
  return assignment.place && !assignment.place->isStored() && !assignment.has(Trait::OnShortLived);
}

/// Disposing of the old one just before keeping a new one releases nothing for long.
bool isEverReleased(const DurableClass& type, const Step& kept) {
  return std::ranges::any_of(type.steps(Effect::Dispose), [&](const Step* dispose) {
    const bool isThis = dispose->value.has(Kind::Duplicate) || dispose->value.origins.mentions(*kept.place) ||
                        dispose->value.origins.sources.empty();
    const auto firesIt = [&](const Step* timer) {
      return reaches(*timer,
                     {{Effect::Dispose}, [&](const Step& step) { return &step == dispose; }, anyStep});
    };
    if (isThis && (std::ranges::any_of(type.steps(Effect::Timeout), firesIt) ||
                   std::ranges::any_of(type.steps(Effect::Interval), firesIt)))
      return true;
    return isThis && std::ranges::any_of(type.occurrences(*dispose, anyStep), [&](const Occurrence& way) {
             const bool isLater = !std::ranges::all_of(way.path, &Step::startsNow);
             return isLater ||
                    findFirst(stepsAfter(way.path),
                              {{Effect::Assign}, [&](const Step& step) { return step.at == kept.at; }})
                        .empty();
           });
  });
}

bool returnsTarget(const EntryPoint& method) {
  return std::ranges::any_of(method.code->result.atoms(), [](const Atom& atom) {
    return atom.kind == Kind::Object && atom.object->type &&
           atom.object->type->otherPlatformBase == "RpcTarget";
  });
}

/// The call to another object whose result the assignment keeps as it is.
const Step* callKeptBy(const Step& assignment) {
  if (!assignment.value.origins.has(Source::Remote) || assignment.value.has(Kind::Object))
    return nullptr;
  const Step* call = nullptr;
  for (const Step* step : stepsBefore(assignment))
    call = step->reach().has(Effect::Remote) ? step : call;
  return call && call->has(Trait::ToObject) && !call->has(Trait::ResultUnused) ? call : nullptr;
}

bool usesStub(const Step& call, const Step& made) {
  const Atom* stub = call.has(Trait::ToObject) ? call.value.find(Kind::Stub) : nullptr;
  return stub && stub->step->at == made.at;
}

/// It is in a retry loop that goes round again after it has thrown.
bool isTriedAgain(const Step& call) {
  if (!call.loop || !call.loop->triesAgain || call.index + 1 == call.owner->steps.size())
    return false;
  const Step& rejection = *call.owner->steps[call.index + 1];
  return rejection.is(Effect::Reject) && std::ranges::count(stepsAfter(rejection), &call) > 0;
}

/// Something drops or remakes the field other than to fill it for the first time.
bool isEverReplaced(const DurableClass& type, const Step& kept) {
  return std::ranges::any_of(type.steps(Effect::Assign), [&](const Step* other) {
    if (!other->place || !other->place->sharesKeyWith(*kept.place))
      return false;
    return std::ranges::any_of(type.occurrences(*other, anyStep), [&](const Occurrence& way) {
      const bool onlyIfEmpty = findGuard(
          way.path, [&](const Guard& guard) { return guard.condition.origins.mentions(*kept.place); });
      return way.entry->role != Role::StartUp && (other->at != kept.at || !onlyIfEmpty);
    });
  });
}

/// The duplicates that fields keep, and the results of calls, which may or may not be stubs.
std::vector<PinnedStub> keptStubs(const DurableClass& type) {
  std::vector<PinnedStub> kept;
  // A collection that comes to hold the duplicate is not what retains it, so direct assignments go first.
  std::vector<const Step*> assignments = type.steps(Effect::Assign);
  std::ranges::stable_sort(assignments, {}, [](const Step* step) {
    return std::pair(!step->value.has(Kind::Duplicate), !step->value.origins.has(Source::Input));
  });
  std::set<const char*> duplicates;
  for (const Step* assignment : assignments) {
    const Atom* duplicate = findWithin(assignment->value, Kind::Duplicate);
    if (!keepsInField(*assignment) || (duplicate && !duplicates.insert(duplicate->text.data()).second))
      continue;
    PinnedStub pinned{assignment};
    pinned.call = duplicate ? nullptr : callKeptBy(*assignment);
    if (duplicate || pinned.call)
      kept.push_back(pinned);
  }
  return kept;
}

} // namespace

std::vector<PinnedStub> pinnedStubs(const Project& project, const DurableClass& type) {
  std::vector<PinnedStub> found;
  for (PinnedStub pinned : type.cached<std::vector<PinnedStub>>("", [&] { return keptStubs(type); })) {
    if (pinned.call) {
      const DurableClass* other = classBehind(project, type, pinned.call->target);
      pinned.source = other ? other->entry(pinned.call->name) : nullptr;
      if (!pinned.source || !returnsTarget(*pinned.source))
        continue;
    }
    if (!isEverReleased(type, *pinned.kept))
      found.push_back(pinned);
  }
  return found;
}

std::vector<CachedStub> cachedStubs(const DurableClass& type) {
  std::vector<CachedStub> found;
  const std::vector<const Step*>& calls = type.steps(Effect::Remote);
  for (const Step* assignment : type.steps(Effect::Assign)) {
    const Atom* stub = assignment->value.find(Kind::Stub);
    if (!stub || !stub->member.empty() || !keepsInField(*assignment) || isEverReplaced(type, *assignment))
      continue;
    const auto use =
        std::ranges::find_if(calls, [&](const Step* call) { return usesStub(*call, *stub->step); });
    found.push_back({stub->step, assignment, use == calls.end() ? nullptr : *use});
  }
  for (const Step* call : calls) {
    const Atom* stub = call->has(Trait::ToObject) ? call->value.find(Kind::Stub) : nullptr;
    if (!stub || call->value.unstable)
      continue;
    // The loop may be in a retry helper that calls back, so each call below the stub's maker is looked at.
    const Path path =
        call->owner == stub->step->owner
            ? Path{call}
            : findFirst(stepsAfter(*stub->step),
                        {{Effect::Remote}, [&](const Step& step) { return &step == call; }, isWaitedFor});
    if (std::ranges::any_of(
            path, [&](const Step* step) { return isTriedAgain(*step) && !stub->step->isIn(*step->loop); }))
      found.push_back({stub->step, nullptr, call});
  }
  return found;
}

} // namespace durable
