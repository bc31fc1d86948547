#include "checks/facts/requests.h"
#include "checks/report/rule.h"
#include "parsers/text.h"

namespace durable::rules {
namespace {

void checkMissingTimeout(const DurableClass& type, Context& context) {
  for (const Detachment& job : detachedJobs(type, context.jobLimits()))
    for (const Path& request : unboundedRequests(job))
      context.report({
          .at = request.back()->at,
          .message = concat("a server that never answers this request stalls ", job.subject(),
                            " and keeps the object billed"),
          .label = "no `signal`",
          .help = "pass the signal of an `AbortController` whose timer is cleared in `finally`, or an "
                  "`AbortSignal.timeout` of under a minute",
          .evidence = Story()
                          .at(job.at, "starts the background job")
                          .through(Path(request.begin() + 1, request.end())),
      });
}

} // namespace

Rule missingTimeout() {
  return {.name = "missing-timeout",
          .summary = "A background job awaits a fetch with no signal.",
          .severity = Severity::Note,
          .optIn = true,
          .thresholds = jobThresholds(),
          .checkClass = checkMissingTimeout};
}

} // namespace durable::rules
