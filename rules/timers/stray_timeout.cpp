#include "checks/facts/alarms.h"
#include "checks/facts/stray_timeouts.h"
#include "checks/fixes/fixes.h"
#include "checks/report/rule.h"
#include "parsers/text.h"
#include "rules/timers/holding_cost.h"

namespace durable::rules {
namespace {

using Form = StrayTimeout::Form;

fixes::Fixes fixesFor(const StrayTimeout& stray) {
  // A helper that is raced may serve as a plain sleep too.
  if (stray.site != stray.timer)
    return {};
  return stray.form == Form::RaceLoser ? fixes::clearAfterRace(*stray.timer)
                                       : fixes::clearInFinally(*stray.timer, stray.fate);
}

void checkStrayTimeout(const DurableClass& type, Context& context) {
  for (const StrayTimeout& stray : strayTimeouts(type, context.milliseconds("timeout-seconds"))) {
    Story story;
    story.reaching(stray.fate.start);
    if (stray.fate.exit)
      story.at(*stray.fate.exit, "leaves without clearing it").at(*stray.fate.clear, "this would clear it");
    const std::string_view label = stray.form == Form::AbortSignal ? "nothing can cancel this timer"
                                   : stray.form == Form::RaceLoser ? "losing the race does not cancel it"
                                                                   : "it is not cleared on every path";
    const Delay delay{stray.timer->value.least(), stray.timer->value.greatest()};
    context.report({
        .at = stray.site->at,
        .message =
            concat("this ", delay.describe(), " timer stays pending after its work has ended, and keeps ",
                   ticked(type.name()), " awake and billed"),
        .label = std::string(label),
        .help = stray.form == Form::AbortSignal
                    ? "use an `AbortController` with `setTimeout`, and clear the timer in a `finally` block"
                    : "keep the timer's handle, and clear it in a `finally` block",
        .evidence = story,
        .cost = costOfHolding(context.project(), type, *delay.longest / 1000),
        .fixes = fixesFor(stray),
    });
  }
}

} // namespace

Rule strayTimeout() {
  return {.name = "stray-timeout",
          .summary = "A long timer stays pending after its work has ended.",
          .thresholds = {{"timeout-seconds", longTimeoutSeconds}},
          .checkClass = checkStrayTimeout};
}

} // namespace durable::rules
