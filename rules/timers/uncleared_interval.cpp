#include "checks/facts/sockets.h"
#include "checks/facts/timers.h"
#include "checks/fixes/fixes.h"
#include "checks/project/callers.h"
#include "checks/report/costs.h"
#include "checks/report/rule.h"
#include "parsers/text.h"

#include <iterator>

namespace durable::rules {
namespace {

/// Every wake starts it, and only methods that nothing calls would stop it.
bool isNeverStopped(const DurableClass& type, const Step& timer, const TimerFate& fate,
                    const Context& context) {
  return fate.verdict == TimerFate::Verdict::Cleared && !fate.stoppers.empty() &&
         std::ranges::all_of(
             fate.stoppers,
             [](const EntryPoint* it) { return it->role == Role::Rpc && !it->alsoCalledInside; }) &&
         onEveryWake(type, timer) && std::ranges::none_of(fate.stoppers, [&](const EntryPoint* it) {
           return mayBeCalled(context.project(), type, *it);
         });
}

void checkUnclearedInterval(const DurableClass& type, Context& context) {
  using Verdict = TimerFate::Verdict;
  std::vector<const Step*> intervals = type.steps(Effect::Interval);
  std::ranges::copy_if(type.steps(Effect::Timeout), std::back_inserter(intervals),
                       [&](const Step* it) { return alwaysRenews(type, *it); });
  for (const Step* interval : intervals) {
    const TimerFate fate = fateOf(type, *interval);
    const bool isTimeout = interval->is(Effect::Timeout);
    if ((!fate.leaks() && !isNeverStopped(type, *interval, fate, context)) ||
        (isTimeout && fate.verdict > Verdict::OnlyRestarted))
      continue;
    Finding finding{.at = interval->at,
                    .help = "clear it when its work ends or the last client leaves; for work that recurs "
                            "with no client, use an alarm"};
    const bool rejects = fate.exit && !fate.exit->is(Effect::Return) && !fate.exit->is(Effect::Throw);
    Story story;
    story.reaching(fate.start);
    std::string_view cause =
        isTimeout ? "this timeout sets itself again for ever" : "this interval is never cleared";
    switch (fate.verdict) {
    case Verdict::Dropped:
      finding.severity = Severity::Error;
      finding.label = "the handle is dropped, so nothing can clear it";
      finding.help = concat("keep the handle and ", finding.help);
      break;
    case Verdict::OnlyRestarted:
      cause = "this interval is cleared only to be started again";
      finding.label = "nothing stops it for good";
      story.at(*fate.clear, "every path that clears it here starts it again");
      break;
    case Verdict::ClearSkipped:
      cause = rejects ? "a rejected `await` leaves this interval running"
                      : "an early exit leaves this interval running";
      finding.label = "started here";
      finding.help = "clear it in a `finally` block";
      story.at(*fate.exit, rejects ? "if this rejects, it is not cleared" : "leaves without clearing it")
          .at(*fate.clear, "this would clear it");
      break;
    case Verdict::Overwritten:
      cause = "each call starts another interval and loses the handle of the last";
      finding.label = "replaces a handle that may still be live";
      finding.help = "start it only if none is running, and reset the field when it is cleared";
      story.at(*fate.clear, "this can clear only the newest");
      break;
    case Verdict::Cleared:
      finding.label = "every wake starts it";
      story.at(*fate.clear, concat("nothing calls ", describe(*fate.stoppers[0]), ", which would clear it"));
      break;
    default: finding.label = "no method or handler calls `clearInterval` on it";
    }
    finding.message =
        concat(cause, ", so ", ticked(type.name()), " cannot hibernate and is billed while idle");
    finding.evidence = story;
    finding.cost = costFor(context.project(), type, Cost::resident());
    for (const Step* listener : deadListeners(type))
      if (fate.verdict == Verdict::NeverCleared && listener->reach().has(Effect::ClearTimer)) {
        finding.evidence.push_back(
            {listener->at, "a listener never fires on a socket that is given to `acceptWebSocket`"});
        finding.help =
            "clear it in `webSocketClose` and `webSocketError`, which get the socket's events instead";
        finding.overrule("dead-socket-listener", deadListeners(type));
      }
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
