#include "checks/facts/endless_chains.h"
#include "checks/project/population.h"
#include "checks/report/costs.h"
#include "checks/report/rule.h"
#include "parsers/text.h"

namespace durable::rules {
namespace {

using Cause = EndlessChain::Cause;

bool isCostly(const DurableClass& type, const EndlessChain& chain, Context& context) {
  if (!chain.start || !chain.period || *chain.period >= context.milliseconds("slow-seconds"))
    return false;
  // A connection to another server keeps an object awake anyway.
  const bool keepsConnection = chain.reArm.entry->code->effects.has(Effect::OpenSocket) && *chain.period > 0;
  return (*chain.period < context.milliseconds("fast-seconds") && !keepsConnection) ||
         !populationOf(context.project(), type).isFixed;
}

void checkEndlessAlarm(const DurableClass& type, Context& context) {
  for (const EndlessChain& chain : endlessChains(type)) {
    const std::string every = chain.period ? concat("every ", describeDuration(*chain.period), " ") : "";
    std::string message =
        concat(ticked(type.name()), " wakes ", every, "for ever, whether or not it has anything to do");
    if (chain.cause == Cause::IdlenessOnlySlows)
      message =
          concat("an idle ", ticked(type.name()), " only slows down: it still wakes ", every, "for ever");
    if (chain.cause == Cause::Spins && chain.sleepsMs == 0)
      message =
          concat(ticked(type.name()),
                 " sets its alarm for the current time with nothing changed, so it wakes without pause");
    if (chain.cause == Cause::StaysOverdue)
      message = concat("a due row that ", ticked(type.name()),
                       " skips stays overdue, so the alarm for the earliest time fires without pause");
    std::string_view label = chain.cause == Cause::Spins ? "the next run takes this branch again"
                                                         : "every normal path sets the next alarm";
    std::string_view help =
        "return without setting the alarm when no work remains, and set it again when work arrives";
    Story story;
    if (chain.cause == Cause::StaysOverdue) {
      label = "the earliest time of all rows, the skipped ones included";
      help = "leave the skipped rows out of this query, or move their time on";
      story.at(chain.skip, "this can leave a row with its old time");
    } else if (chain.cause == Cause::Recurs) {
      label = "nothing cancels this schedule";
      help = "call `cancelSchedule` when no work remains, and schedule it again when work arrives";
    }
    if (chain.start && chain.cause != Cause::Recurs)
      story.at(type.siteOf(chain.start.path), concat(describe(*chain.start.entry), " sets the first alarm"));
    else if (!chain.start)
      message += ", once something sets the first alarm";
    context.report({
        .at = type.siteOf(chain.reArm.path).at,
        .message = message,
        .label = std::string(label),
        .help = concat(help, "; if it is meant to run for ever, suppress this with the reason"),
        .evidence = story.reaching(chain.reArm).at(chain.reArm.step(), "sets the next alarm"),
        .severity = isCostly(type, chain, context) ? Severity::Warning : Severity::Note,
        .cost = costFor(context.project(), type,
                        chain.period == chain.sleepsMs ? Cost::resident() : Cost::waking(chain.period)),
    });
  }
}

} // namespace

Rule endlessAlarm() {
  return {.name = "endless-alarm",
          .summary = "An alarm sets itself again when there is nothing to do.",
          .thresholds = {{"fast-seconds", 60}, {"slow-seconds", 86400}},
          .checkClass = checkEndlessAlarm};
}

} // namespace durable::rules
