#include "checks/facts/alarms.h"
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
  return *chain.period < context.milliseconds("fast-seconds") ||
         populationOf(context.project(), type).size != Population::Size::One;
}

void checkEndlessAlarm(const DurableClass& type, Context& context) {
  for (const EndlessChain& chain : endlessChains(type)) {
    const std::string every = chain.period ? concat("every ", describeDuration(*chain.period), " ") : "";
    std::string message =
        concat(ticked(type.name()), " wakes ", every, "for ever, whether or not it has anything to do");
    if (chain.cause == Cause::IdlenessOnlySlows)
      message =
          concat("an idle ", ticked(type.name()), " only slows down: it still wakes ", every, "for ever");
    if (chain.cause == Cause::Spins)
      message =
          concat(ticked(type.name()),
                 " sets its alarm for the present instant with nothing changed, so it wakes without pause");
    Story story;
    if (chain.start)
      story.at(type.siteOf(chain.start.path), concat(describe(*chain.start.entry), " sets the first alarm"));
    else
      message += ", once something sets the first alarm";
    context.report({
        .at = type.siteOf(chain.reArm.path).at,
        .message = message,
        .label = chain.cause == Cause::Spins ? "the next run takes this branch again"
                                             : "every normal path sets the next alarm",
        .help = "return without setting the alarm when no work remains, and set it again when work arrives; "
                "if it is meant to run for ever, suppress this with the reason",
        .evidence = story.reaching(chain.reArm).at(chain.reArm.step(), "sets the next alarm"),
        .severity = isCostly(type, chain, context) ? Severity::Warning : Severity::Note,
        .cost = costFor(context.project(), type,
                        chain.cause == Cause::Spins ? Cost::resident() : Cost::waking(chain.period)),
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
