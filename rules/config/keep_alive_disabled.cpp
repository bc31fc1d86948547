#include "checks/fixes/fixes.h"
#include "checks/platform/compatibility.h"
#include "checks/report/rule.h"
#include "parsers/text.h"

namespace durable::rules {
namespace {

void checkKeepAliveDisabled(const Worker& worker, Context& context) {
  for (const Hosting& hosting : worker.hostings) {
    const config::Value* flag = hosting.environment->flag(compatibility::keepAliveOptOutFlag);
    // With both flags the Worker does not start at all.
    if (!flag || !hosting.type || hosting.environment->flag(compatibility::keepAliveFlag))
      continue;
    const std::vector<const Detachment*> jobs = handedOffJobs(*hosting.type, context.jobLimits());
    if (jobs.empty())
      continue;
    const Detachment& job = *jobs.front();
    context.report({
        .at = worker.config->at(flag->span),
        .message = concat("keep-alive is turned off, so ", ticked(hosting.type->name()),
                          " can be evicted in the middle of a background job after 70 to 140 idle seconds"),
        .label = "opts out of keep-alive",
        .help = concat("replace this flag with ", ticked(compatibility::keepAliveFlag), "; from date ",
                       compatibility::keepAliveDate, " on, removing it is enough"),
        .evidence = Story().reaching(job.start).at(
            job.at, concat("starts a background job that ", job.job.describe())),
        .environments = {environmentName(*hosting.environment)},
        .fixes = fixes::replaceOptOut(worker, *flag),
        .className = hosting.type->name(),
    });
  }
}

} // namespace

Rule keepAliveDisabled() {
  return {.name = "keep-alive-disabled",
          .summary = "Keep-alive is opted out of, and a class has a background job.",
          .thresholds = jobThresholds(),
          .checkWorker = checkKeepAliveDisabled};
}

} // namespace durable::rules
