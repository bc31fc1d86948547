#include "checks/facts/paths.h"
#include "checks/report/rule.h"
#include "parsers/text.h"

namespace durable::rules {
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

Story storyOfGate(const Occurrence& gate) {
  return Story().reaching(gate).at(gate.step(), "holds up every other event, for at most 30 s");
}

void reportLongWork(const DurableClass& type, const Occurrence& gate, const Job& job, Context& context) {
  const bool isBrief = (job.form == Job::Form::Steps || gate.entry->role != Role::StartUp) &&
                       !gate.step().reach().has(Effect::Sleep) && isAllQuick(type, gate.step());
  context.report({
      .at = (job.repeated ? job.repeated : job.path.back())->at,
      .message = concat("long work runs inside `blockConcurrencyWhile`, which resets ", ticked(type.name()),
                        " after 30 s"),
      .label = job.describe(),
      .help = "keep only the object's own storage in the callback, and do this work after it",
      .evidence = storyOfGate(gate).showing(job),
      .severity = isBrief ? Severity::Note : Severity::Warning,
  });
}

void checkGate(const DurableClass& type, const Jobs& jobs, const Step& gate, Context& context) {
  const auto isStuck = [&](const Step& it) { return waitBegunOutside(gate, it) != nullptr; };
  const auto isUnraced = [](const Step& it) { return it.isWaitedFor() && !it.has(Trait::Raced); };
  const std::array from{&gate};
  if (const Path stuck = findFirst(from, {{Effect::Await, Effect::Return}, isStuck, isWaitedFor});
      !stuck.empty())
    context.report({
        .at = stuck.back()->at,
        .message = concat("`blockConcurrencyWhile` holds back the answer that this waits for, so ",
                          ticked(type.name()), " hangs for 30 s and is then reset"),
        .label = "this promise was started outside the callback",
        .help = "start the work inside the callback, or wait for it outside",
        .evidence =
            storyOfGate(type.occurrence(gate)).at(*waitBegunOutside(gate, *stuck.back()), "started here"),
    });
  else if (const Job job = longWorkIn(type, jobs, gate))
    reportLongWork(type, type.occurrence(gate), job, context);
  else if (const Path call = findFirst(from, {{Effect::Remote}, std::not_fn(hasDeadline), isUnraced});
           !call.empty() && !contradictsItself(type, call))
    context.report({
        .at = call.back()->at,
        .message = concat("if this call hangs inside `blockConcurrencyWhile`, ", ticked(type.name()),
                          " answers nothing for 30 s and is then reset"),
        .label = "no timeout",
        .help = "make the call after the callback, when it is first needed, or give it a timeout of a few "
                "seconds",
        .evidence = storyOfGate(type.occurrence(gate)).through(Path(call.begin() + 1, call.end())),
        .severity = Severity::Note,
    });
}

void checkSlowStartupGate(const DurableClass& type, Context& context) {
  const Jobs& jobs = Jobs::of(type, context.jobLimits());
  for (const Step* call : type.steps(Effect::Call))
    if (isGate(*call))
      checkGate(type, jobs, *call, context);
  // A framework may run its hook in such a callback.
  const Framework* framework = type.type().framework;
  for (const Step* hook : type.startUp().code->steps)
    if (framework && framework->gatesStartUp && hook->callee && hook->timing == Timing::Awaited)
      if (const Job job = longWorkIn(type, jobs, *hook); job.form == Job::Form::OpenLoop)
        reportLongWork(type, {&type.startUp(), {hook}}, job, context);
}

} // namespace

Rule slowStartupGate() {
  return {.name = "slow-startup-gate",
          .summary = "Long work runs inside blockConcurrencyWhile.",
          .thresholds = jobThresholds(),
          .checkClass = checkSlowStartupGate};
}

} // namespace durable::rules
