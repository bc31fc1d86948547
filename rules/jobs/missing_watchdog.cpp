#include "checks/facts/awaited_jobs.h"
#include "checks/facts/recovery.h"
#include "checks/fixes/fixes.h"
#include "checks/project/callers.h"
#include "checks/report/rule.h"
#include "parsers/text.h"

namespace durable::rules {
namespace {

using Verdict = Watchdog::Verdict;

std::string_view remedyFor(const DurableClass& type, Verdict verdict) {
  if (verdict == Verdict::AlarmDeleted)
    return "set the alarm again instead of deleting it, and have the handler resume or fail a job that is "
           "still running";
  if (verdict == Verdict::HandlerIgnoresJob)
    return "have the handler look at the job's stored status, and resume or fail it";
  const Framework* framework = type.type().framework;
  if (framework && framework->provides("runFiber", type.type().version))
    return "run the job in `this.runFiber` and resume it in `onFiberRecovered`, or schedule a callback that "
           "resumes it and schedules itself "
           "again while the job is unfinished";
  if (framework && framework->ownsAlarm)
    return "schedule a callback as the job is stored; while the job is unfinished, have it schedule itself "
           "again and resume the job";
  return "set an alarm as the job is stored; while the job is unfinished, have the handler set the next "
         "alarm and resume it";
}

void checkMissingWatchdog(const DurableClass& type, Context& context) {
  std::vector<const Detachment*> jobs = handedOffJobs(type, context.jobLimits());
  // An awaited job runs on after its caller is answered too, if the Worker does not wait for its call.
  const std::vector<AwaitedJob> awaited = awaitedJobs(type, context.jobLimits());
  for (const AwaitedJob& job : awaited)
    if (job.handOff.record && isDetachedByCaller(context.project(), type, *job.start.entry))
      jobs.push_back(&job);
  for (const Detachment* job : jobs) {
    const Watchdog watchdog = watchdogOf(type, *job);
    if (watchdog.isSound())
      continue;
    Story story;
    story.reaching(job->start).showing(job->handOff);
    if (watchdog.verdict == Verdict::NotRenewed) {
      const auto detaches = std::ranges::find_if(watchdog.restart.path, &Step::isDetached);
      context.report({
          .at = (*detaches)->consumer,
          .message =
              concat("the watchdog restarts ", job->subject(),
                     " in the background but sets no further alarm, so a second restart loses the job"),
          .label = "nothing watches this run",
          .help = "set the next alarm before restarting the job, for as long as it is unfinished",
          .evidence = story.at(job->at, "the job is first started here").reaching(watchdog.restart),
      });
      continue;
    }
    std::string cause = "no alarm is set to resume it";
    if (watchdog.verdict == Verdict::AlarmDeleted) {
      cause = "the alarm is deleted as it starts";
      story.at(*watchdog.step, "deletes the alarm that could have resumed it");
    } else if (watchdog.verdict == Verdict::HandlerIgnoresJob) {
      cause = concat(describe(*watchdog.handler), " neither resumes it nor fails it");
      story.at(*watchdog.step, "sets an alarm")
          .at(watchdog.handler->at, "the handler does not run the job, or change its stored state");
    }
    context.report({
        .at = job->at,
        .message = concat("a deploy or restart silently ends ", job->subject(), ", and ", cause),
        .label = "the job runs on after the caller is answered",
        .help = std::string(remedyFor(type, watchdog.verdict)),
        .evidence = story.showing(job->job),
        .fixes = fixes::addWatchdog(type, *job),
    });
  }
}

} // namespace

Rule missingWatchdog() {
  return {.name = "missing-watchdog",
          .summary = "Nothing resumes a background job after a deploy or restart.",
          .thresholds = jobThresholds(),
          .checkClass = checkMissingWatchdog};
}

} // namespace durable::rules
