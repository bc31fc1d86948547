#include "checks/facts/recovery.h"
#include "checks/report/rule.h"
#include "parsers/text.h"

namespace durable::rules {
namespace {

void checkSingleWaitUntil(const DurableClass& type, Context& context) {
  using Verdict = Progress::Verdict;
  for (const Detachment* job : handedOffJobs(type, context.jobLimits())) {
    const Verdict verdict = progressOf(*job).verdict;
    if (verdict != Verdict::NothingSaved && verdict != Verdict::NoFreshOperation)
      continue;
    const bool savesNothing = verdict == Verdict::NothingSaved;
    context.report({
        .at = job->at,
        .message = savesNothing
                       ? concat(job->subject(), " saves no progress between its steps, so a restart "
                                                "or an eviction loses all of its work")
                       : concat(job->subject(), " starts no new request or timer in its loop, so the object "
                                                "can be evicted after its first 15 minutes"),
        .label = "this one promise carries the whole job",
        .help = savesNothing
                    ? "write the job's position to storage after each step, and resume from it"
                    : "split the work into steps that each make their own request, or run it from `alarm()`",
        .evidence = Story().reaching(job->start).showing(job->handOff).showing(job->job),
    });
  }
}

} // namespace

Rule singleWaitUntil() {
  return {.name = "single-wait-until",
          .summary = "A background job leans on one promise and saves no progress.",
          .thresholds = jobThresholds(),
          .checkClass = checkSingleWaitUntil};
}

} // namespace durable::rules
