#include "checks/facts/pending_work.h"

#include "checks/facts/hand_offs.h"
#include "checks/facts/hosting.h"
#include "checks/facts/stray_timeouts.h"
#include "checks/platform/prices.h"
#include "parsers/text.h"

namespace durable {
namespace {

/// Without a config, only a `fetch` shows a binding to be a service.
bool callsService(const DurableClass& type, const Step& call) {
  if (call.target.empty())
    return false;
  if (type.hostings.empty())
    return call.name == "fetch" && call.target != "container";
  return std::ranges::any_of(type.hostings, [&](const Hosting* hosting) {
    return std::ranges::any_of(
        (*hosting->environment->table)["services"].items,
        [&](const config::Value& service) { return service["binding"].text == call.target; });
  });
}

std::string describeTimer(const Step& timer) {
  const std::optional<double> delay = timer.value.greatest();
  return concat(timer.is(Effect::Interval)  ? "an interval"
                : timer.is(Effect::Timeout) ? "a timeout"
                                            : "a sleep",
                delay ? concat(" of ", describeDuration(*delay)) : "");
}

/// The waits that some detached work reaches.
std::set<const Step*> detachedWaits(const DurableClass& type) {
  std::vector<const Step*> starts = type.steps(Effect::Interval);
  for (const std::vector<const Step*>& group : detachedWork(type))
    starts.insert(starts.end(), group.begin(), group.end());
  std::set<const Step*> found;
  for (const Path& path : findAll(starts, {waits, anyStep, anyStep}))
    found.insert(path.back());
  return found;
}

} // namespace

std::vector<PendingWork> pendingWorkOf(const DurableClass& type) {
  std::map<std::pair<Location, PendingWork::Kind>, PendingWork> byPlace;
  const auto add = [&](PendingWork::Kind kind, const Step& step, std::string description,
                       bool outlivesEvent) {
    byPlace.try_emplace({step.at, kind}, PendingWork{kind, step.at, std::move(description), false})
        .first->second.outlivesEvent |= outlivesEvent;
  };
  const std::set<const Step*> detached = detachedWaits(type);
  std::set<const Step*> strays;
  for (const StrayTimeout& stray : strayTimeouts(type, 0))
    strays.insert(stray.timer);

  for (const Step* step : type.steps(Effect::WaitUntil))
    add(PendingWork::Kind::WaitUntil, *step, "`waitUntil`", true);
  for (const Step* step : type.steps(Effect::Interval))
    add(PendingWork::Kind::Timer, *step, describeTimer(*step), true);
  for (const Effect effect : {Effect::Timeout, Effect::Sleep})
    for (const Step* step : type.steps(effect)) {
      // A timeout that is cleared where it was set is the deadline of a call.
      const bool isLeftRunning =
          effect == Effect::Timeout && !reaches(stepsAfter(*step), {{Effect::ClearTimer}});
      add(PendingWork::Kind::Timer, *step, describeTimer(*step),
          isLeftRunning || strays.contains(step) || detached.contains(step));
    }
  for (const Step* step : type.steps(Effect::Remote)) {
    const bool isDetached = detached.contains(step);
    if (step->has(Trait::ContainerMonitor))
      add(PendingWork::Kind::ContainerMonitor, *step, "`container.monitor()`", isDetached);
    else if (step->has(Trait::ToObject))
      add(PendingWork::Kind::ObjectCall, *step,
          concat("a call to another object, ", describeOperation(*step)), isDetached);
    else if (callsService(type, *step))
      add(PendingWork::Kind::ServiceCall, *step, concat("a service binding call, ", describeOperation(*step)),
          isDetached);
  }
  std::vector<PendingWork> work;
  work.reserve(byPlace.size());
  for (auto& entry : byPlace)
    work.push_back(std::move(entry.second));
  return work;
}

} // namespace durable
