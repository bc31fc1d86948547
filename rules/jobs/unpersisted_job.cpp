#include "checks/facts/job_input.h"
#include "checks/report/rule.h"
#include "parsers/text.h"

namespace durable::rules {
namespace {

void checkUnpersistedJob(const DurableClass& type, Context& context) {
  constexpr std::array causes{"lives only in a field", "lives only in an argument",
                              "is stored only after the work has started"};
  constexpr std::array origins{"keeps the input in memory", "passes the input on without storing it",
                               "the input is first stored here"};
  for (const Detachment* job : handedOffJobs(type, context.jobLimits())) {
    const std::optional<LostInput> lost = lostInputOf(type, *job);
    if (!lost)
      continue;
    const auto form = static_cast<size_t>(lost->form);
    Finding finding{
        .at = job->at,
        .message = concat(describe(*lost->restart.entry), " tries to resume ", job->subject(),
                          " after a restart, but the job's input ", causes[form]),
        .label = "the job starts before its input is stored",
        .help = "store the input before starting the job, and read it back when resuming",
        .evidence = Story()
                        .reaching(job->start)
                        .at(*lost->origin, origins[form])
                        .reaching(lost->restart)
                        .at(*lost->use, "after a restart, the input is gone"),
    };
    if (lost->use->place)
      finding.overrule("state-lost-on-wake", type.readsOf(*lost->use->place));
    context.report(std::move(finding));
  }
}

} // namespace

Rule unpersistedJob() {
  return {.name = "unpersisted-job",
          .summary = "A watchdog resumes a job whose input was never stored.",
          .thresholds = jobThresholds(),
          .checkClass = checkUnpersistedJob};
}

} // namespace durable::rules
