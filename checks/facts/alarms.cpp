#include "checks/facts/alarms.h"

#include "checks/facts/guards.h"
#include "checks/facts/hosting.h"
#include "checks/platform/compatibility.h"
#include "checks/platform/prices.h"
#include "parsers/text.h"

namespace durable {
namespace {

using Kind = Atom::Kind;

/// An alarm this near is as good as now.
constexpr double instantMs = 100;

bool wakes(const DurableClass& type, const Step& arm, const EntryPoint& handler) {
  return arm.is(Effect::Arm) && !arm.has(Trait::Recurring) &&
         std::ranges::count(type.wokenBy(arm), &handler) > 0;
}

/// Decides whether every normal path through a handler arms it again.
class AlwaysArms {
public:
  AlwaysArms(const DurableClass& type, const EntryPoint& handler) : type_(type), handler_(handler) {}

  bool holdsFor(const Activation& code) {
    const auto [entry, isNew] = known_.try_emplace(&code, false);
    bool& answer = entry->second;
    if (isNew && code.effects.has(Effect::Arm))
      answer = !normalExitAvoiding(code, [&](const Step& step) { return isBarrier(step); }) &&
               anyArms(code) && !givesUp(code);
    return answer;
  }

private:
  bool arms(const Step& step) {
    if (step.is(Effect::Arm))
      return wakes(type_, step, handler_) && !delayOf(type_, step).isStoredDeadline;
    return step.callee && step.startsNow() && holdsFor(*step.callee);
  }

  bool anyArms(const Activation& code) {
    return std::ranges::any_of(code.steps, [&](const Step* step) { return arms(*step); });
  }

  /// It throws before it arms, for a stored reason. The platform stops after six such runs.
  bool givesUp(const Activation& code) {
    return std::ranges::any_of(code.steps, [&](const Step* step) {
      const Guard* reason = step->is(Effect::Throw) && step->throwsAfter ? step->guards : nullptr;
      return reason && reason->condition.origins.has(Source::Stored) &&
             !reason->condition.origins.has(Source::Remote) && mayEndChain(type_, *reason) &&
             std::ranges::none_of(stepsBefore(*step), [&](const Step* earlier) { return arms(*earlier); });
    });
  }

  /// Paths that arm, and paths that are taken only for a reason that ends no chain.
  bool isBarrier(const Step& step) {
    if (step.is(Effect::Branch))
      return encloses(step, [&](const Guard& guard, const Step& inner) {
        return inner.guards == &guard && !mayEndChain(type_, guard) && arms(inner);
      });
    if (step.is(Effect::Return))
      return step.guards && step.guards->form == Guard::Form::Enclosing &&
             (!mayEndChain(type_, *step.guards) || meansArmed(*step.guards));
    return arms(step);
  }

  /// `if (await deferIfPaused()) return`: the helper gives this answer only once it has armed.
  bool meansArmed(const Guard& guard) {
    const std::vector<const Step*> before = stepsBefore(*guard.branch);
    const Step* call = before.empty() ? nullptr : before.back();
    if (!call || !call->callee || !call->reach().has(Effect::Arm) || !guard.at.span.contains(call->at.span) ||
        guard.condition.count != 1)
      return false;
    return guard.anyTest([&](const Comparison& test, bool holds) {
      return test.operation.empty() && !normalExitAvoiding(*call->callee, [&](const Step& step) {
               return arms(step) || (step.is(Effect::Return) && step.value.truth() == !holds);
             });
    });
  }

  const DurableClass& type_;
  const EntryPoint& handler_;
  std::unordered_map<const Activation*, bool> known_;
};

/// Whether an entry point deletes the alarm and leaves it so.
bool cancels(const DurableClass& type, const std::function<bool(const EntryPoint&)>& who) {
  std::vector<const Step*> deletions = type.steps(Effect::Disarm);
  if (wipeDeletesAlarm(type))
    std::ranges::copy(type.steps(Effect::Wipe), std::back_inserter(deletions));
  return std::ranges::any_of(deletions, [&](const Step* deletion) {
    return std::ranges::any_of(type.occurrences(*deletion, anyStep), [&](const Occurrence& it) {
      const bool armsAgain = std::ranges::any_of(it.path, [](const Step* step) {
        return step->owner->effects.has(Effect::Arm) && !exitAvoiding(*step, [](const Step& next) {
                 return next.is(Effect::Reject) || (next.startsNow() && next.reach().has(Effect::Arm));
               });
      });
      return who(*it.entry) && !armsAgain;
    });
  });
}

Occurrence firstArmFor(const DurableClass& type, const EntryPoint& handler) {
  Occurrence byHelper;
  for (const Step* arm : type.steps(Effect::Arm))
    if (std::ranges::count(type.wokenBy(*arm), &handler) > 0)
      for (Occurrence& occurrence : type.occurrences(*arm, anyStep)) {
        if (occurrence.entry != &handler && !occurrence.entry->alsoCalledInside)
          return occurrence;
        if (occurrence.entry != &handler && !byHelper)
          byHelper = std::move(occurrence);
      }
  return byHelper;
}

/// It arms for now, and nothing on the way changes what the next run will find.
bool spins(const DurableClass& type, const Occurrence& reArm) {
  const Delay delay = delayOf(type, reArm.step());
  const std::vector<const Step*> around = stepsAround(reArm.path);
  return !reArm.step().value.open && delay.longest && *delay.longest < instantMs &&
         findFirst(around, {durableWrites | waits |
                                Effects{Effect::Assign, Effect::Escape, Effect::Disarm, Effect::Reject,
                                        Effect::Recovered},
                            [](const Step& step) { return !step.has(Trait::Speculative); }, anyStep})
             .empty();
}

bool treatsDueAsAbsent(const Guard& guard) {
  return guard.anyTest([](const Comparison& test, bool holds) {
    const Value& earlier = holds ? test.left : test.right;
    const Value& later = holds ? test.right : test.left;
    return test.operation.starts_with('<') && earlier.origins.has(Source::PendingAlarm) &&
           later.greatest(Kind::Time) == 0.0;
  });
}

} // namespace

std::string Delay::describe() const {
  if (isStoredDeadline)
    return "a stored deadline";
  if (!shortest)
    return grows ? "a growing delay" : "an unknown delay";
  if (*shortest != *longest)
    return concat(describeDuration(*shortest), " to ", describeDuration(*longest));
  return concat(describeDuration(std::max(0.0, *shortest)), grows ? " and growing" : "");
}

Delay delayOf(const DurableClass& type, const Step& arm) {
  const Value& time = arm.value;
  const Sources sources = type.sourcesBehind(time.origins);
  const bool isFromState = sources.hasAny({Source::Stored, Source::Field, Source::Unresolved});
  return {time.least(Kind::Time), time.greatest(Kind::Time), sources.has(Source::Incremented),
          isFromState && !time.has(Kind::Time) &&
              !(arm.has(Trait::Scheduled) && !time.origins.has(Source::Clock))};
}

bool isInThePast(const Step& arm) {
  // `setAlarm(1)` is a way to say "at once". The upper limit is the year 1973.
  constexpr double shortestDuration = 10;
  constexpr double longestDuration = 1e11;
  const Value& time = arm.value;
  const bool isAllInView =
      !time.open || time.has(Kind::EpochSeconds) || time.origins.sources == Sources{Source::Config};
  return !arm.has(Trait::Scheduled) && isAllInView && time.count > 0 &&
         std::ranges::all_of(time.atoms(), [&](const Atom& atom) {
           return atom.kind == Kind::EpochSeconds ||
                  (atom.kind == Kind::Number && atom.number >= shortestDuration &&
                   atom.number < longestDuration);
         });
}

std::vector<const Step*> rawArms(const DurableClass& type) {
  std::vector<const Step*> arms = type.steps(Effect::Arm);
  std::erase_if(arms, [](const Step* arm) { return arm->has(Trait::Scheduled); });
  return arms;
}

std::vector<const Step*> displacingArms(const DurableClass& type) {
  const Framework* framework = type.type().framework;
  return framework && framework->ownsAlarm ? rawArms(type) : std::vector<const Step*>();
}

bool wipeDeletesAlarm(const DurableClass& type) {
  return std::ranges::all_of(type.hostings, [](const Hosting* it) {
    return compatibility::deleteAllDeletesAlarm(*it->environment);
  });
}

std::vector<Occurrence> reArmsOf(const DurableClass& type, const EntryPoint& handler) {
  // A helper that arms is reached both on success and on failure, so each is searched for apart.
  std::vector<Occurrence> found;
  const auto isReArm = [&](const Step& step) { return wakes(type, step, handler); };
  const auto onSuccess = [](const Step& step) { return step.startsNow() && !step.findGuard(isFailureGuard); };
  for (Path& path : findAll(stepsOf(*handler.code), {{Effect::Arm}, isReArm, onSuccess}))
    found.push_back({&handler, std::move(path)});
  const auto firstFailure = [&](const Step& step) {
    return step.startsNow() && step.reach().has(Effect::Arm) && step.findGuard(isFailureGuard);
  };
  for (const Path& failure : findAll(stepsOf(*handler.code), {{Effect::Call, Effect::Arm}, firstFailure}))
    if (std::none_of(failure.begin(), failure.end() - 1,
                     [&](const Step* step) { return firstFailure(*step); }))
      for (const Path& rest : findAll(std::array{failure.back()}, {{Effect::Arm}, isReArm}))
        found.push_back({&handler, joined({failure.begin(), failure.end() - 1}, rest)});
  return found;
}

std::vector<EndlessChain> endlessChains(const DurableClass& type) {
  using Cause = EndlessChain::Cause;
  std::vector<EndlessChain> chains;
  for (const EntryPoint& handler : type.entries()) {
    std::vector<Occurrence> reArms = handler.isWake() ? reArmsOf(type, handler) : std::vector<Occurrence>();
    std::erase_if(reArms, [](const Occurrence& it) { return findGuard(it.path, isFailureGuard) != nullptr; });
    if (reArms.empty() || cancels(type, [&](const EntryPoint& entry) { return &entry == &handler; }))
      continue;
    if (!AlwaysArms(type, handler).holdsFor(*handler.code)) {
      for (const Occurrence& reArm : reArms)
        if (spins(type, reArm))
          chains.push_back({Cause::Spins, reArm, 0, firstArmFor(type, handler)});
      continue;
    }
    // The slowest arm is the one for an idle object.
    const auto longest = [&](const Occurrence& it) { return delayOf(type, it.step()).longest; };
    const Occurrence& idle = *std::ranges::max_element(reArms, {}, longest);
    const Delay delay = delayOf(type, idle.step());
    const bool variesWithWork = type.sourcesBehind(idle.step().value.origins)
                                    .hasAny({Source::Stored, Source::Sockets, Source::Counted});
    const bool slows =
        !delay.grows &&
        ((delay.shortest != delay.longest && variesWithWork && !idle.step().value.open) ||
         longest(*std::ranges::min_element(reArms, {}, longest)).value_or(0) < delay.longest.value_or(0));
    if (!slows && cancels(type, [](const EntryPoint& entry) { return entry.role != Role::StartUp; }))
      continue;
    const bool isUnknown = delay.grows && delay.shortest == delay.longest;
    chains.push_back({slows ? Cause::IdlenessOnlySlows : Cause::EveryPath, idle,
                      isUnknown ? std::nullopt : delay.longest, firstArmFor(type, handler)});
  }
  return chains;
}

std::vector<StartUpArm> startUpArms(const DurableClass& type, double hibernationMs) {
  using Cause = StartUpArm::Cause;
  constexpr double harmlessMs = 1000;
  std::vector<StartUpArm> found;
  const auto isBlind = [&](const Step& step) {
    return step.startsNow() && !step.findGuard([&](const Guard& guard) {
      const Sources sources = type.sourcesBehind(guard.condition.origins);
      return sources.has(Source::PendingAlarm)
                 ? !treatsDueAsAbsent(guard)
                 : sources.hasAny({Source::Stored, Source::Sockets, Source::Remote, Source::Unresolved}) ||
                       guard.isCatch();
    });
  };
  for (Path& path : findAll(stepsOf(*type.startUp().code), {{Effect::Arm}, anyStep, isBlind})) {
    const Step& arm = *path.back();
    const Delay delay = delayOf(type, arm);
    const bool checksFirst = findGuard(path, treatsDueAsAbsent) != nullptr;
    if (arm.has(Trait::Deduplicated) || arm.value.origins.hasAny({Source::Stored, Source::PendingAlarm}) ||
        delay.isStoredDeadline || (delay.longest && *delay.longest <= harmlessMs) ||
        (checksFirst && delay.shortest.value_or(0) < hibernationMs))
      continue;
    if (!arm.has(Trait::Scheduled))
      found.push_back(
          {checksFirst ? Cause::TreatsDueAsAbsent : Cause::Unchecked, {&type.startUp(), std::move(path)}});
    else if (findFirst(stepsBefore(path), {{Effect::Disarm}}).empty() &&
             !type.startUp().code->effects.has(Effect::Disarm))
      found.push_back({Cause::AddsSchedule, {&type.startUp(), std::move(path)}});
  }
  return found;
}

} // namespace durable
