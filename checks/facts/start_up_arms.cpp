#include "checks/facts/start_up_arms.h"

#include "checks/facts/paths.h"

namespace durable {
namespace {

/// It comes from what an earlier event stored, and not from a time that this start-up has just written.
bool isStoredTime(const DurableClass& type, const Value& time) {
  const auto isRewritten = [&](const Place* cell) { return Cells::of(type).isDatedByEveryStartUp(*cell); };
  const Places cells = time.origins.places();
  return (time.origins.has(Source::Stored) || delayUntil(type, time).isStoredDeadline) &&
         (cells.empty() || !std::ranges::all_of(cells, isRewritten));
}

} // namespace

std::vector<StartUpArm> startUpArms(const DurableClass& type, double hibernationMs) {
  constexpr double harmlessMs = 1000;
  const Activation& startUp = *type.startUp().code;
  // Memory is the same on every wake, unless it was loaded.
  const auto isSameOnEveryWake = [&](const Value& condition) {
    return !type.sourcesBehind(condition.origins)
                .hasAny({Source::Stored, Source::Sockets, Source::Remote, Source::Unresolved,
                         Source::PendingAlarm});
  };
  std::vector<StartUpArm> found;
  for (Path& path : findAll(stepsOf(startUp), Paths::in(type, Scenario::Woken).within({{Effect::Arm}}))) {
    const Step& arm = *path.back();
    const Delay delay = delayOf(type, arm);
    const bool checksFirst = asksAbout(path, Source::PendingAlarm);
    if (arm.has(Trait::Deduplicated) || arm.value.origins.has(Source::PendingAlarm) ||
        isStoredTime(type, arm.value) || (delay.longest && *delay.longest <= harmlessMs) ||
        (checksFirst && delay.shortest.value_or(hibernationMs) < hibernationMs) ||
        !Paths(type, Scenario::Woken, {{Effect::Arm}, [&](const Step& it) { return it.at == arm.at; }},
               isSameOnEveryWake)
             .must(startUp))
      continue;
    if (!arm.has(Trait::Scheduled) || !startUp.effects.has(Effect::Disarm))
      found.push_back({{&type.startUp(), std::move(path)}, checksFirst});
  }
  return found;
}

} // namespace durable
