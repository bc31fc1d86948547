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

/// A promise that the callback waits for takes on its timing, but is no callback of `blockConcurrencyWhile`.
bool isGate(const Step& step) {
  return step.timing == Timing::Gate && step.consumer == step.at;
}

/// The promise of a wait that this step takes, and that the gate did not begin.
const Step* waitBegunOutside(const Step& gate, const Step& taker) {
  const Value promise = taker.is(Effect::Return) ? taker.argument(0) : taker.value;
  for (const Atom& atom : promise.atoms())
    if (const Step* begun = promisedStep(atom);
        begun && !isGate(*begun) && begun->reach().hasAny(waits) &&
        !reaches(gate, {{begun->effect}, [&](const Step& it) { return it.at == begun->at; }}))
      return begun;
  return nullptr;
}

} // namespace

std::vector<SlowGate> slowGates(const DurableClass& type, JobLimits limits) {
  const Jobs& jobs = Jobs::of(type, limits);
  std::vector<SlowGate> found;
  for (const Step* gate : type.steps(Effect::Call)) {
    if (!isGate(*gate))
      continue;
    const auto takesOutsideWait = [&](const Step& it) { return waitBegunOutside(*gate, it) != nullptr; };
    if (Path stuck =
            findFirst(std::array{gate}, {{Effect::Await, Effect::Return}, takesOutsideWait, isWaitedFor});
        !stuck.empty()) {
      const Step* begun = waitBegunOutside(*gate, *stuck.back());
      found.push_back({type.occurrence(*gate), {}, std::move(stuck), begun});
      continue;
    }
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
