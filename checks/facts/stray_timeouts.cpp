#include "checks/facts/stray_timeouts.h"

#include "checks/facts/jobs.h"
#include "checks/platform/prices.h"

namespace durable {
namespace {

using Kind = Atom::Kind;

bool isRaced(const Step* step) {
  return step->has(Trait::Raced);
}

/// It is given a signal, or options that are not all in view and so may hold one.
bool mayBeCancelled(const Step& sleep) {
  const bool takesOptions = !sleep.argument(0).has(Kind::Resolver) && !sleep.argument(0).has(Kind::Closure);
  return std::ranges::any_of(
      sleep.arguments.subspan(std::min<size_t>(sleep.arguments.size(), 1)),
      [&](const Value& it) { return it.option("signal") || (it.open && takesOptions); });
}

std::optional<StrayTimeout::Form> deadlineForm(const Step& timer, const Occurrence& start) {
  using Form = StrayTimeout::Form;
  if (timer.has(Trait::Unclearable))
    return Form::AbortSignal;
  if (std::ranges::any_of(start.path, isRaced))
    return Form::RaceLoser;
  // A callback that also stores or clears things is an idle timer, which is meant to fire.
  if (timer.callee && timer.callee->effects.hasAny(durableWrites | waits))
    return std::nullopt;
  const Term* bound = timer.argument(0).term;
  if (timer.callee ? timer.callee->aborts : bound && bound->text == "abort")
    return Form::AbortTimer;
  const bool settles = timer.callee ? timer.callee->settles : timer.argument(0).has(Kind::Resolver);
  if (settles && std::ranges::any_of(timer.owner->steps, isRaced))
    return Form::RaceLoser;
  if (start.path.size() > 1 && start.path[start.path.size() - 2]->is(Effect::Promise))
    return Form::PromiseDeadline;
  return std::nullopt;
}

} // namespace

std::vector<StrayTimeout> strayTimeouts(const DurableClass& type, double shortestMs) {
  // Every wake of a class that hibernates its sockets pays for a timer of start-up.
  const auto shortestFor = [&](const Step& step) {
    const bool isOnEveryWake = type.hibernatesSockets() && type.occurrence(step).entry->role == Role::StartUp;
    return isOnEveryWake ? std::min(shortestMs, prices::hibernationSeconds * 1000) : shortestMs;
  };
  std::vector<StrayTimeout> found;
  for (const Step* timer : type.steps(Effect::Timeout)) {
    const std::optional<double> delay = timer->value.least();
    if (!delay || *delay < shortestFor(*timer))
      continue;
    TimerFate fate = fateOf(type, *timer);
    const auto form = deadlineForm(*timer, fate.start);
    const bool outlivesWork = fate.leaks() && fate.verdict != TimerFate::Verdict::Overwritten &&
                              fate.verdict != TimerFate::Verdict::OnlyRestarted;
    if (form && outlivesWork)
      found.push_back({*form, timer, timer, std::move(fate)});
  }
  for (const Effect effect : {Effect::Call, Effect::Promise, Effect::Sleep})
    for (const Step* raced : type.steps(effect)) {
      if (!isRacedDeadline(*raced))
        continue;
      const auto isLong = [&](const Step& it) {
        return it.value.least().value_or(0) >= shortestFor(*raced) && !mayBeCancelled(it);
      };
      const auto follow = [&](const Step& it) { return &it == raced || it.isWaitedFor(); };
      const Path path = findFirst(std::array{raced}, {{Effect::Sleep}, isLong, follow});
      if (path.empty())
        continue;
      const Step& sleep = *path.back();
      TimerFate fate = fateOf(type, sleep);
      fate.start = type.occurrence(*raced);
      if (fate.leaks())
        found.push_back({StrayTimeout::Form::RaceLoser, &sleep, raced->is(Effect::Call) ? raced : &sleep,
                         std::move(fate)});
    }
  return found;
}

} // namespace durable
