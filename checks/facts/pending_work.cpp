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

} // namespace

std::vector<PendingWork> pendingWorkOf(const DurableClass& type) {
  std::map<std::pair<Location, PendingWork::Kind>, PendingWork> byPlace;
  std::vector<const Step*> starts = type.steps(Effect::Interval);
  for (const std::vector<const Step*>& group : detachedWork(type))
    starts.insert(starts.end(), group.begin(), group.end());
  // The waits that some detached work reaches, and the timers that outlast their work.
  std::set<const Step*> left;
  for (const Path& path : findAll(starts, {waits, anyStep, anyStep}))
    left.insert(path.back());
  for (const StrayTimeout& stray : strayTimeouts(type, 0))
    left.insert(stray.timer);
  using enum PendingWork::Kind;
  const auto add = [&](PendingWork::Kind kind, const Step& step, std::string description) {
    // A timeout that is cleared where it was set is the deadline of a call.
    byPlace.try_emplace({step.at, kind}, PendingWork{kind, step.at, std::move(description), false})
        .first->second.outlivesEvent |=
        step.is(Effect::WaitUntil) || step.is(Effect::Interval) || left.contains(&step) ||
        (step.is(Effect::Timeout) && !reaches(stepsAfter(step), {{Effect::ClearTimer}}));
  };

  for (const Step* step : type.steps(Effect::WaitUntil))
    add(WaitUntil, *step, "`waitUntil`");
  for (const Effect effect : {Effect::Interval, Effect::Timeout, Effect::Sleep})
    for (const Step* step : type.steps(effect))
      add(Timer, *step, describeTimer(*step));
  for (const Step* step : type.steps(Effect::Remote))
    if (step->has(Trait::ContainerMonitor))
      add(ContainerMonitor, *step, "`container.monitor()`");
    else if (step->has(Trait::ToObject))
      add(ObjectCall, *step, concat("a call to another object, ", describeOperation(*step)));
    else if (callsService(type, *step))
      add(ServiceCall, *step, concat("a service binding call, ", describeOperation(*step)));
  std::vector<PendingWork> work;
  work.reserve(byPlace.size());
  for (auto& entry : byPlace)
    work.push_back(std::move(entry.second));
  return work;
}

} // namespace durable
