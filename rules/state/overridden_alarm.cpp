#include "checks/fixes/fixes.h"
#include "checks/facts/alarm_misuse.h"
#include "checks/report/rule.h"
#include "parsers/text.h"

namespace durable::rules {
namespace {

void checkOverriddenAlarm(const DurableClass& type, Context& context) {
  const Framework* framework = type.type().framework;
  if (const EntryPoint* handler = displacingHandler(type)) {
    const EntryPoint culprit = deepestOverride(*handler);
    context.report({
        .at = culprit.at,
        .message = concat("this replaces the alarm handler of ", ticked(framework->name), ", so ",
                          framework->ownsAlarm ? "its schedules and its own upkeep never run"
                                               : "an alarm wakes the object without running `onStart`"),
        .label = "never calls `super.alarm()`",
        .help =
            framework->ownsAlarm
                ? "call `await super.alarm()`, or move the work to a callback given to the base's `schedule`"
                : "rename it to `onAlarm`, or call `await super.alarm()` first",
        .evidence = Story().at(type.location(), concat("descends from ", ticked(framework->name))),
        .fixes = fixes::callBaseAlarm(type, culprit),
    });
    return;
  }
  for (const Step* arm : displacingArms(type))
    context.report({
        .at = arm->at,
        .message = concat("an object has one alarm and ", ticked(framework->name),
                          " owns it, so this alarm and the base's overwrite each other"),
        .label = "goes round the base's scheduler",
        .help = "give the time and a callback's name to the base's `schedule`",
        .evidence = Story()
                        .at(type.location(), concat("descends from ", ticked(framework->name)))
                        .reaching(type.occurrence(*arm)),
    });
}

} // namespace

Rule overriddenAlarm() {
  return {.name = "overridden-alarm",
          .summary = "A subclass displaces the alarm that its framework relies on.",
          .checkClass = checkOverriddenAlarm};
}

} // namespace durable::rules
