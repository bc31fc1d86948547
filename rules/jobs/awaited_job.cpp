#include "checks/facts/awaited_jobs.h"
#include "checks/fixes/fixes.h"
#include "checks/project/callers.h"
#include "checks/report/rule.h"
#include "parsers/text.h"

namespace durable::rules {
namespace {

/// The caller waits only for quick calls, which are a first round that an alarm goes on with, or are made for
/// only some items.
bool holdsCallerBriefly(const DurableClass& type, const Occurrence& wait, const Job& job) {
  const Search sameWork{{Effect::Remote}, [&](const Step& it) { return it.at == job.path.back()->at; }};
  const auto goesOn = [&](const EntryPoint& it) {
    return it.isWake() && reaches(stepsOf(*it.code), sameWork);
  };
  const Path perItem(std::ranges::find(job.path, job.repeated), job.path.end());
  const auto choosesItems = [&](const Guard& it) {
    return it.form == Guard::Form::Enclosing && it.branch && it.branch->owner != job.repeated->owner &&
           !it.branch->is(Effect::Loop);
  };
  return isAllQuick(type, wait.step()) &&
         (std::ranges::any_of(type.entries(), goesOn) || findGuard(perItem, choosesItems));
}

void checkAwaitedJob(const DurableClass& type, Context& context) {
  for (const AwaitedJob& awaited : awaitedJobs(type, context.jobLimits())) {
    const Occurrence& wait = awaited.start;
    if (isDetachedByCaller(context.project(), type, *wait.entry))
      continue;
    Story story;
    story.reaching(wait).showing(awaited.job).showing(awaited.handOff);
    if (awaited.statusReport)
      story.at(awaited.statusReport->at,
               "callers can read the job's status here, so they need not wait for it");
    context.report({
        .at = awaited.at,
        .message = concat(describe(*wait.entry),
                          " holds its caller until the whole job is done, and then does not use the result"),
        .label = "the caller waits here",
        .help = type.type().framework && type.type().framework->ownsAlarm
                    ? "store the job, give it to the base class's `schedule` and answer at once"
                    : "store the job, set an alarm to watch it, hand it to `ctx.waitUntil` and answer at "
                      "once; or run it in `alarm()`",
        .evidence = story,
        .severity = holdsCallerBriefly(type, wait, awaited.job) ? Severity::Note : Severity::Warning,
        .fixes = fixes::detachJob(type, wait),
    });
  }
}

} // namespace

Rule awaitedJob() {
  return {.name = "awaited-job",
          .summary = "A method that accepts a job waits for it before it answers.",
          .thresholds = jobThresholds(),
          .checkClass = checkAwaitedJob};
}

} // namespace durable::rules
