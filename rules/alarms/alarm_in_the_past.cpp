#include "checks/facts/alarms.h"
#include "checks/fixes/fixes.h"
#include "checks/report/rule.h"
#include "parsers/text.h"

namespace durable::rules {
namespace {

void checkAlarmInThePast(const DurableClass& type, Context& context) {
  for (const Step* arm : type.steps(Effect::Arm)) {
    if (!isInThePast(*arm))
      continue;
    const bool isSeconds = arm->value.has(Atom::Kind::EpochSeconds);
    const bool isTimeLeft = arm->value.count == 0;
    const Occurrence way = type.occurrence(*arm);
    context.report({
        .at = sourceOfValue(way.path).at,
        .message = concat("`setAlarm` is given ", isSeconds ? "seconds since the epoch" : "a duration",
                          ", which it reads as a time in 1970, so the alarm fires at once"),
        .label = "this needs milliseconds since the epoch",
        .help = isSeconds    ? "multiply it by 1000"
                : isTimeLeft ? "pass the deadline itself"
                             : "add `Date.now()` to it",
        .evidence = Story().reaching(way).at(*arm, "sets the alarm"),
        .severity = Severity::Error,
        .fixes = isTimeLeft ? std::vector<Fix>() : fixes::makeEpochMilliseconds(type, way.path),
    });
  }
}

} // namespace

Rule alarmInThePast() {
  return {.name = "alarm-in-the-past",
          .summary = "setAlarm is given a duration or seconds, and fires at once.",
          .severity = Severity::Error,
          .checkClass = checkAlarmInThePast};
}

} // namespace durable::rules
