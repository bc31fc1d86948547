#include "checks/facts/slow_operations.h"
#include "checks/report/rule.h"
#include "parsers/text.h"

namespace durable::rules {
namespace {

void checkSlowOperation(const DurableClass& type, Context& context) {
  const double window = context.milliseconds("window-seconds");
  for (const SlowOperation& slow : slowOperations(type, window, context.jobLimits())) {
    const char* deed = slow.wait.back()->is(Effect::Sleep)     ? " sleeps for "
                       : slow.wait.back()->is(Effect::Timeout) ? " runs on a timer after "
                                                               : " waits on a call that may take ";
    context.report({
        .at = type.siteOf(slow.wait).at,
        .message = concat("background work of ", ticked(type.name()), deed, describeDuration(slow.durationMs),
                          ", but one wait protects the object for at most ", describeDuration(window)),
        .label = "the object can be evicted during this",
        .help = "store where the work stands and set an alarm to continue it",
        .evidence = Story()
                        .reaching(slow.detached)
                        .at(slow.wait[0]->consumer, "starts the work in the background")
                        .through(Path(slow.wait.begin() + 1, slow.wait.end())),
        .overrules = {{"single-wait-until", slow.wait[0]->consumer}},
    });
  }
}

} // namespace

Rule slowOperation() {
  return {.name = "slow-operation",
          .summary = "A background job depends on one wait of over 15 minutes.",
          .thresholds = jobThresholds({{"window-seconds", prices::keepAliveWindowSeconds}}),
          .checkClass = checkSlowOperation};
}

} // namespace durable::rules
