#include "checks/fixes/fixes.h"
#include "checks/facts/job_state.h"
#include "checks/report/rule.h"
#include "parsers/text.h"

namespace durable::rules {
namespace {

void checkStuckBusyFlag(const DurableClass& type, Context& context) {
  for (const StuckFlag& flag : stuckFlags(type, context.jobLimits())) {
    const std::string name = ticked(flag.set.step().place->describe());
    Finding finding{.at = flag.set.step().at, .label = "set here"};
    Story story;
    if (flag.job) {
      finding.message =
          concat(name, " is in storage, so after a restart it turns away the watchdog that should resume ",
                 flag.job->subject());
      finding.help = "keep this guard in a field, which a restart clears, or store a lease that expires";
      finding.overrules.push_back({"missing-watchdog", flag.job->at});
      story.reaching(flag.set).at(flag.check->at, "the flag of the run that was cut off is still set");
    } else {
      finding.message = concat("one rejected `await` leaves ", name,
                               " set, and later calls are turned away until the object restarts");
      finding.help = "reset it in a `finally` block";
      finding.fixes = fixes::resetInFinally(flag.set.step());
      story.at(flag.check->at, "turns calls away while it is set")
          .at(*flag.rejection, "if this rejects, the reset is skipped")
          .at(*flag.reset, "the reset");
    }
    finding.evidence = story;
    context.report(std::move(finding));
  }
}

} // namespace

Rule stuckBusyFlag() {
  return {.name = "stuck-busy-flag",
          .summary = "A guard against running twice stays set.",
          .thresholds = jobThresholds(),
          .checkClass = checkStuckBusyFlag};
}

} // namespace durable::rules
