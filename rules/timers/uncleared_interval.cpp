#include "checks/fixes/fixes.h"
#include "checks/report/costs.h"
#include "checks/facts/timers.h"
#include "checks/report/rule.h"
#include "parsers/text.h"

namespace durable::rules {
namespace {

void checkUnclearedInterval(const DurableClass& type, Context& context) {
  using Verdict = TimerFate::Verdict;
  for (const Step* interval : type.steps(Effect::Interval)) {
    const TimerFate fate = fateOf(type, *interval);
    if (!fate.leaks())
      continue;
    Finding finding{.at = interval->at,
                    .help = "clear it when its work ends or the last client leaves; for work that recurs "
                            "with no client, use an alarm"};
    Story story;
    story.reaching(fate.start);
    std::string_view cause = "this interval is never cleared";
    switch (fate.verdict) {
    case Verdict::Dropped:
      finding.severity = Severity::Error;
      finding.label = "the handle is dropped, so nothing can clear it";
      finding.help = concat("keep the handle and ", finding.help);
      break;
    case Verdict::OnlyRestarted:
      cause = "this interval is cleared only to be started again";
      finding.label = "nothing stops it for good";
      story.at(*fate.clear, "every path from this clear starts it again");
      break;
    case Verdict::ClearSkipped:
      cause = fate.exit->is(Effect::Reject) ? "a rejected `await` leaves this interval running"
                                            : "an early exit leaves this interval running";
      finding.label = "started here";
      finding.help = "clear it in a `finally` block";
      story
          .at(*fate.exit, fate.exit->is(Effect::Reject) ? "if this rejects, the clear is skipped"
                                                        : "leaves without clearing it")
          .at(*fate.clear, "the clear");
      break;
    case Verdict::Overwritten:
      cause = "each call starts another interval and loses the handle of the last";
      finding.label = "replaces a handle that may still be live";
      finding.help = "start it only if none is running, and reset the field when it is cleared";
      story.at(*fate.clear, "this can clear only the newest");
      break;
    default: finding.label = "no entry point reaches a `clearInterval` for it";
    }
    finding.message =
        concat(cause, ", so ", ticked(type.name()), " cannot hibernate and is billed while idle");
    finding.evidence = story;
    finding.cost = costFor(context.project(), type, Cost::resident());
    finding.fixes = fixes::clearInFinally(*interval, fate);
    context.report(std::move(finding));
  }
}

} // namespace

Rule unclearedInterval() {
  return {.name = "uncleared-interval",
          .summary = "An interval outlives its work and keeps the object billed.",
          .severity = Severity::Error,
          .checkClass = checkUnclearedInterval};
}

} // namespace durable::rules
