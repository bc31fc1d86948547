#include "checks/facts/gates.h"

#include "checks/facts/paths.h"

namespace durable {
namespace {

bool hasDeadline(const Step& call) {
  return std::ranges::any_of(call.arguments,
                             [](const Value& it) { return it.option("signal") || it.option("timeout"); });
}

Job longWorkIn(const DurableClass& type, const Jobs& jobs, const Step& gate) {
  Job job = jobs.startedBy(std::array{&gate});
  return jobs.isCertainlyLong(job) && !contradictsItself(type, job.path) ? job : Job();
}

} // namespace

std::vector<SlowGate> slowGates(const DurableClass& type, JobLimits limits) {
  const Jobs& jobs = Jobs::of(type, limits);
  std::vector<SlowGate> found;
  for (const Step* gate : type.steps(Effect::Call)) {
    if (gate->timing != Timing::Gate || !gate->reach().hasAny(waits))
      continue;
    const Job job = longWorkIn(type, jobs, *gate);
    const Search unbounded{{Effect::Remote}, std::not_fn(hasDeadline), [](const Step& step) {
                             return step.isWaitedFor() && !step.has(Trait::Raced);
                           }};
    if (Path operation = job ? job.path : findFirst(std::array{gate}, unbounded);
        !operation.empty() && !contradictsItself(type, operation))
      found.push_back({type.occurrence(*gate), job, std::move(operation)});
  }
  const Framework* framework = type.type().framework;
  for (const Step* hook : type.startUp().code->steps)
    if (framework && framework->gatesStartUp && hook->callee && hook->timing == Timing::Awaited)
      if (const Job job = longWorkIn(type, jobs, *hook); job.form == Job::Form::OpenLoop)
        found.push_back({{&type.startUp(), {hook}}, job, job.path});
  return found;
}

} // namespace durable
