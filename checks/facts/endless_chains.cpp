#include "checks/facts/endless_chains.h"

#include "checks/facts/paths.h"
#include "checks/platform/prices.h"

namespace durable {
namespace {

/// Whether some event deletes the alarm and leaves it so.
bool cancels(const DurableClass& type, const std::function<bool(const Occurrence&)>& counts) {
  const Paths toArm(type, Scenario::Succeeding, {{Effect::Arm}});
  const Path deletions =
      joined(type.steps(Effect::Disarm), wipeDeletesAlarm(type) ? type.steps(Effect::Wipe) : Path());
  return std::ranges::any_of(deletions, [&](const Step* deletion) {
    return std::ranges::any_of(type.occurrences(*deletion, anyStep), [&](const Occurrence& it) {
      return counts(it) &&
             std::ranges::none_of(it.path, [&](const Step* step) { return toArm.mustAfter(*step); });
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

/// It arms for now because of what is stored, and changes nothing that the next run will find.
bool spins(const DurableClass& type, const ReArm& reArm) {
  constexpr double instantMs = 100;
  const Delay delay = delayOf(type, reArm.step());
  if (reArm.step().value.open || delay.longest.value_or(instantMs) >= instantMs)
    return false;
  const Guard* reason = reArm.step().guards ? reArm.step().guards : reArm.path[0]->guards;
  const Sources sources = reason ? reason->condition.origins.sources : Sources();
  const bool isForStoredReason =
      sources.has(Source::Stored) && !sources.hasAny({Source::Remote, Source::Clock});
  const Effects mayChangeOutcome = stateChanges | Effects{Effect::Escape, Effect::Disarm, Effect::Recovered} |
                                   (isForStoredReason ? Effects() : waits | Effects{Effect::Reject});
  return !reaches(stepsAround(reArm.path),
                  {mayChangeOutcome,
                   [](const Step& step) { return !step.has(Trait::Speculative) && !step.keepsPromise(); },
                   anyStep});
}

/// What can leave a due row as it was, while the arm takes the earliest time of them all: a loop over the
/// rows, or a statement that only marks them.
Location whatLeavesDueRow(const DurableClass& type, const ReArm& reArm) {
  const Places sources = reArm.step().value.origins.places();
  if (!delayOf(type, reArm.step()).isStoredDeadline || sources.size() != 1 || type.isPartlyOutOfView())
    return {};
  const auto isOfTable = [&](const Step& step) { return step.place->sharesKeyWith(*sources[0]); };
  // The time is that of the last query on the way.
  const std::vector<Path> reads = findAll(stepsBefore(reArm.path), {{Effect::Read}, isOfTable});
  const auto earliest =
      std::ranges::max_element(reads, comesBefore, [&](const Path& it) { return branchOff(reArm.path, it); });
  if (earliest == reads.end() || !takesEveryRow(*earliest->back()))
    return {};
  const std::vector<Path> changes = findAll(stepsOf(*reArm.entry->code), {durableWrites, isOfTable});
  const auto goesThroughRows = [&](const Step& it) {
    return it.loop && it.loop->subject.origins.mentions(wholeOf(*sources[0]));
  };
  if (changes.empty() && !reArm.entry->code->effects.has(Effect::Wipe))
    if (const Path work = findFirst(stepsOf(*reArm.entry->code),
                                    {{Effect::Call, Effect::Remote, Effect::Send}, goesThroughRows});
        !work.empty())
      return work.back()->loop->at;
  const auto onlyMarks = [](const Path& it) {
    const auto isMark = [](const Slot& part) {
      return part.value.constant() && !part.value.isNothing() && !part.value.has(Atom::Kind::Time);
    };
    return it.back()->is(Effect::Write) && !it.back()->filter.empty() &&
           std::ranges::all_of(partsWrittenBy(*it.back()), isMark);
  };
  if (!changes.empty() && std::ranges::all_of(changes, onlyMarks) &&
      !reArm.entry->code->effects.has(Effect::Wipe) && !asksAbout(reArm.path, Source::Clock) &&
      !asksAbout(reArm.path, Source::Counted))
    return changes[0].back()->at;
  const Loop* loop = nullptr;
  for (const Path& change : changes) {
    const auto inLoop = std::ranges::find_if(change, [&](const Step* step) {
      return step->loop && step->loop->subject.origins.mentions(*change.back()->place);
    });
    if (inLoop == change.end())
      return {};
    loop = (*inLoop)->loop;
  }
  return loop && Paths(type, Scenario::Succeeding, {durableWrites, isOfTable}).goesRound(*loop) ? loop->at
                                                                                                : Location();
}

/// The chain of a handler that sets itself again on every path, unless something cancels it.
std::optional<EndlessChain> chainOnEveryPath(const DurableClass& type, const std::vector<ReArm>& reArms) {
  // The slowest arm is the one for an idle object.
  const auto longest = [&](const ReArm& it) { return delayOf(type, it.step()).longest; };
  const ReArm& idle = *std::ranges::max_element(reArms, {}, [&](const ReArm& it) {
    return std::pair(Paths::in(type, Scenario::Idle).allows(it.path), longest(it));
  });
  const Delay delay = delayOf(type, idle.step());
  const bool variesWithWork = type.sourcesBehind(idle.step().value.origins)
                                  .hasAny({Source::Stored, Source::Sockets, Source::Counted});
  const bool slows =
      !delay.grows &&
      ((delay.shortest != delay.longest && variesWithWork && !idle.step().value.open) ||
       longest(*std::ranges::min_element(reArms, {}, longest)).value_or(0) < delay.longest.value_or(0));
  // An object that start-up keeps from ever hibernating has no way to stop, if that takes destroying it.
  const bool isResident = type.startUp().code->effects.has(Effect::Arm) && delay.longest &&
                          *delay.longest < prices::hibernationSeconds * 1000;
  const auto stops = [&](const Occurrence& it) {
    const bool destroys = it.step().is(Effect::Wipe) || reaches(stepsAround(it.path), {{Effect::Wipe}});
    return it.entry == idle.entry || (!slows && it.entry->role != Role::StartUp && !(isResident && destroys));
  };
  if (cancels(type, stops))
    return std::nullopt;
  const bool isUnknown = delay.grows && delay.shortest == delay.longest;
  return EndlessChain{slows ? EndlessChain::Cause::IdlenessOnlySlows : EndlessChain::Cause::EveryPath, idle,
                      isUnknown ? std::nullopt : delay.longest, firstArmFor(type, *idle.entry)};
}

void addChainsOf(const DurableClass& type, const EntryPoint& handler, std::vector<EndlessChain>& chains) {
  std::vector<ReArm> reArms = reArmsOf(type, handler);
  std::erase_if(reArms, [](const ReArm& it) { return static_cast<bool>(it.failure); });
  if (reArms.empty())
    return;
  const auto isPeriodic = [&](const Step& arm) {
    return wakes(type, arm, handler) && !delayOf(type, arm).isStoredDeadline;
  };
  if (Paths(type, Scenario::Idle, {{Effect::Arm}, isPeriodic}).must(*handler.code)) {
    if (std::optional<EndlessChain> chain = chainOnEveryPath(type, reArms))
      chains.push_back(std::move(*chain));
    return;
  }
  for (const ReArm& reArm : reArms)
    if (spins(type, reArm))
      chains.push_back({EndlessChain::Cause::Spins, reArm, 0, firstArmFor(type, handler)});
    else if (const Location skip = whatLeavesDueRow(type, reArm))
      chains.push_back({EndlessChain::Cause::StaysOverdue, reArm, 0, firstArmFor(type, handler), skip});
}

} // namespace

std::vector<EndlessChain> endlessChains(const DurableClass& type) {
  std::vector<EndlessChain> chains;
  for (const EntryPoint& handler : type.entries())
    if (handler.isWake())
      addChainsOf(type, handler, chains);
  const auto isAlwaysWaitedFor = [](const Step& it) {
    return it.isWaitedFor() && !it.has(Trait::Raced) &&
           !it.findGuard([](const Guard& guard) { return guard.form == Guard::Form::Enclosing; });
  };
  for (EndlessChain& chain : chains) {
    for (const Path& sleep :
         findAll(stepsBefore(chain.reArm.path), {{Effect::Sleep}, anyStep, isAlwaysWaitedFor}))
      chain.sleepsMs += sleep.back()->value.least().value_or(0);
    if (chain.period)
      *chain.period += chain.sleepsMs;
  }
  // A framework's interval goes on by itself. One that is slower than a minute is as good as a cron schedule.
  constexpr double minuteMs = 60'000;
  const bool mayBeCancelled = type.isPartlyOutOfView() || !type.steps(Effect::Disarm).empty();
  for (const Step* arm : type.steps(Effect::Arm))
    if (const std::optional<double> period = arm->value.greatest(Atom::Kind::Time);
        arm->has(Trait::Recurring) && !mayBeCancelled && period.value_or(minuteMs) < minuteMs)
      chains.push_back({EndlessChain::Cause::Recurs, type.occurrence(*arm), period, type.occurrence(*arm)});
  return chains;
}

} // namespace durable
