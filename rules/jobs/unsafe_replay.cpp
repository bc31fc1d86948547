#include "checks/facts/requests.h"
#include "checks/report/rule.h"

namespace durable::rules {
namespace {

void reportReplay(const Step& request, Story& story, Context& context) {
  context.report({
      .at = request.at,
      .message = "a restart between this request and its checkpoint sends it twice, and the server cannot "
                 "tell that it is a repeat",
      .label = "no idempotency key, and no id in the URL",
      .help = "send an `Idempotency-Key` made from the job's and the step's stored ids",
      .evidence = story,
  });
}

void checkUnsafeReplay(const DurableClass& type, Context& context) {
  for (const Detachment& job : detachedJobs(type, context.jobLimits()))
    for (const Path& request : replayedRequests(job))
      reportReplay(*request.back(),
                   Story()
                       .at(job.at, "starts the background job")
                       .at(*progressOf(job).checkpoint.back(), "the checkpoint comes after the request"),
                   context);
  for (const EntryPoint& handler : type.entries())
    for (const Path& request : handler.isWake() ? replayedRequests(handler) : std::vector<Path>())
      reportReplay(*request.back(), Story().reaching({&handler, request}), context);
}

} // namespace

Rule unsafeReplay() {
  return {.name = "unsafe-replay",
          .summary = "A step that can run twice sends a write with no idempotency key.",
          .severity = Severity::Note,
          .optIn = true,
          .thresholds = jobThresholds(),
          .checkClass = checkUnsafeReplay};
}

} // namespace durable::rules
