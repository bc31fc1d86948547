#include "checks/facts/slow_operations.h"

#include "checks/facts/recovery.h"

namespace durable {
namespace {

using Kind = Atom::Kind;

/// A sleep's or a timer's delay, or the deadline that a call is given. Zero if it is not known.
double durationOf(const Step& step) {
  if (!step.is(Effect::Remote))
    return step.value.least().value_or(0);
  for (const Value& argument : step.arguments) {
    if (const Value* signal = argument.option("signal"); signal && signal->has(Kind::Timer))
      return durationOf(*signal->find(Kind::Timer)->step);
    for (const std::string_view name : {"timeout", "timeoutMs"})
      if (const Value* option = argument.option(name))
        return option->least().value_or(0);
  }
  return 0;
}

} // namespace

std::vector<SlowOperation> slowOperations(const DurableClass& type, double windowMs, JobLimits limits) {
  const auto isSlow = [&](const Step& step) { return durationOf(step) > windowMs; };
  std::vector<SlowOperation> found;
  for (const std::vector<const Step*>& group : detachedWork(type)) {
    const bool isResumed = std::ranges::any_of(detachedJobs(type, limits), [&](const Detachment& job) {
      return job.steps[0] == group[0] &&
             (job.start.entry->isWake() || watchdogOf(type, job).verdict == Watchdog::Verdict::Watched);
    });
    const auto follow = [&](const Step& it) {
      return std::ranges::count(group, &it) > 0 || (it.isWaitedFor() && !isRacedDeadline(it));
    };
    for (const Path& wait : findAll(isResumed ? Path() : group, {waits, isSlow, follow}))
      found.push_back({type.occurrence(*wait[0]), wait, durationOf(*wait.back())});
  }
  for (const Step* timer : type.steps(Effect::Timeout))
    if (isSlow(*timer) && timer->has(Trait::HandleDropped) && timer->callee &&
        reaches(stepsOf(*timer->callee), {durableWrites | Effects{Effect::Remote}}))
      found.push_back({type.occurrence(*timer), {timer}, durationOf(*timer)});
  return found;
}

} // namespace durable
