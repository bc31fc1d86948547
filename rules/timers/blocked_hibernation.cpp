#include "checks/report/costs.h"
#include "checks/facts/holds.h"
#include "checks/report/rule.h"
#include "parsers/text.h"

namespace durable::rules {
namespace {

void checkBlockedHibernation(const DurableClass& type, Context& context) {
  for (const HibernationBlocker& blocker : hibernationBlockers(type)) {
    std::string cause = blocker.form == HibernationBlocker::Form::Interval ? "start-up begins an interval"
                                                       : "start-up begins a timeout that renews itself";
    std::string help = "run the timer only while there is something to do, or use an alarm; "
                       "`setWebSocketAutoResponse` answers pings without a wake";
    if (blocker.form == HibernationBlocker::Form::AcceptedSocket) {
      cause = "it also accepts a socket with `accept()`";
      help = "accept this socket with `ctx.acceptWebSocket` too";
    } else if (blocker.library) {
      cause = concat("it keeps ", blocker.library->description);
      help = blocker.library->remedy;
    }
    Story story;
    if (!type.steps(Effect::AcceptHibernatable).empty())
      story.at(*type.steps(Effect::AcceptHibernatable)[0], "accepts a hibernatable socket");
    Finding finding{
        .at = blocker.cause.step().at,
        .message = concat(ticked(type.name()), " is written to hibernate but never can, because ", cause),
        .label = "holds the object in memory",
        .help = help,
        .evidence = story.reaching(blocker.cause),
        .cost = costFor(context.project(), type, Cost::resident()),
    };
    finding.overrule("uncleared-interval", {&blocker.cause.step()});
    context.report(std::move(finding));
  }
}

} // namespace

Rule blockedHibernation() {
  return {.name = "blocked-hibernation",
          .summary = "A class with hibernatable sockets cannot hibernate.",
          .checkClass = checkBlockedHibernation};
}

} // namespace durable::rules
