#include "checks/facts/alarms.h"
#include "checks/report/rule.h"
#include "parsers/text.h"

namespace durable::rules {
namespace {

void checkAlarmWithoutHandler(const DurableClass& type, Context& context) {
  const Framework* framework = type.type().framework;
  const std::vector<const Step*> arms = rawArms(type);
  if (arms.empty() || (framework && framework->isLibrary()) || type.mayHaveMethod("alarm"))
    return;
  for (const Step* arm : arms) {
    const Occurrence way = type.occurrence(*arm);
    Story story;
    story.at(type.location(), "neither this class nor a base has `alarm`");
    if (const EntryPoint* misnamed = type.entry("onAlarm"))
      story.at(misnamed->at, "only a framework's base class calls `onAlarm`");
    context.report({
        .at = arm->at,
        .message =
            concat(ticked(type.name()), " sets an alarm but has no `alarm` method, so ",
                   way.entry->role == Role::StartUp ? "the alarm fails when it fires" : "this call throws",
                   " and the work never runs"),
        .label = "nothing handles this alarm",
        .help = "add an `async alarm()` method to the class",
        .evidence = story.reaching(way),
        .severity = Severity::Error,
    });
  }
}

} // namespace

Rule alarmWithoutHandler() {
  return {.name = "alarm-without-handler",
          .summary = "A class sets an alarm and has no handler.",
          .severity = Severity::Error,
          .checkClass = checkAlarmWithoutHandler};
}

} // namespace durable::rules
