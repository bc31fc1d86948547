#include "checks/facts/recovery.h"
#include "checks/facts/tries.h"
#include "checks/report/rule.h"
#include "parsers/text.h"

namespace durable::rules {
namespace {

bool recordsFailure(const Detachment& job) {
  const auto writesInCatch = [](const Step& it) { return it.isInCatch() && reaches(it, {durableWrites}); };
  return reaches(job.steps, {durableWrites | Effects{Effect::Call}, writesInCatch});
}

void checkUnboundedWatchdog(const DurableClass& type, Context& context) {
  for (const Detachment* job : handedOffJobs(type, context.jobLimits())) {
    const Occurrence restart = watchdogOf(type, *job).restart;
    if (restart && restart.entry->isWake() && !limitOn(type, restart).lasts && !recordsFailure(*job))
      context.report({
          .at = restart.step().at,
          .message = concat("if a step of ", job->subject(),
                            " always throws, the job stays unfinished and the watchdog restarts it for ever"),
          .label = "no stored count limits these restarts",
          .help = "count the restarts in storage, and fail the job after a few",
          .evidence = Story().at(job->at, "the job is first started here").reaching(restart),
      });
  }
}

} // namespace

Rule unboundedWatchdog() {
  return {.name = "unbounded-watchdog",
          .summary = "A watchdog restarts a failing job with no count.",
          .severity = Severity::Note,
          .optIn = true,
          .thresholds = jobThresholds(),
          .checkClass = checkUnboundedWatchdog};
}

} // namespace durable::rules
