#include "checks/facts/gates.h"
#include "checks/report/rule.h"
#include "parsers/text.h"

namespace durable::rules {
namespace {

void checkSlowStartupGate(const DurableClass& type, Context& context) {
  for (const SlowGate& slow : slowGates(type, context.jobLimits())) {
    const Step& operation = slow.job.repeated ? *slow.job.repeated : *slow.operation.back();
    Story story;
    story.reaching(slow.gate).at(slow.gate.step(), "holds up every other event, for at most 30 s");
    if (slow.begunOutside) {
      context.report({
          .at = operation.at,
          .message = concat("`blockConcurrencyWhile` holds back the answer that this waits for, so ",
                            ticked(type.name()), " hangs for 30 s and is then reset"),
          .label = "this promise was started outside the callback",
          .help = "start the work inside the callback, or wait for it outside",
          .evidence = story.at(*slow.begunOutside, "started here"),
      });
      continue;
    }
    const bool isQuickJob = (slow.job.form == Job::Form::Steps || slow.gate.entry->role != Role::StartUp) &&
                            !slow.gate.step().reach().has(Effect::Sleep) &&
                            isAllQuick(type, slow.gate.step());
    context.report({
        .at = operation.at,
        .message = slow.job ? concat("long work runs inside `blockConcurrencyWhile`, which resets ",
                                     ticked(type.name()), " after 30 s")
                            : concat("if this call hangs inside `blockConcurrencyWhile`, ",
                                     ticked(type.name()), " answers nothing for 30 s and is then reset"),
        .label = slow.job ? slow.job.describe() : "no timeout",
        .help = slow.job
                    ? "keep only the object's own storage in the callback, and do this work after it"
                    : "make the call after the callback, when it is first needed, or give it a timeout of a "
                      "few seconds",
        .evidence = slow.job ? story.showing(slow.job)
                             : story.through(Path(slow.operation.begin() + 1, slow.operation.end())),
        .severity = slow.job && !isQuickJob ? Severity::Warning : Severity::Note,
    });
  }
}

} // namespace

Rule slowStartupGate() {
  return {.name = "slow-startup-gate",
          .summary = "Long work runs inside blockConcurrencyWhile.",
          .thresholds = jobThresholds(),
          .checkClass = checkSlowStartupGate};
}

} // namespace durable::rules
