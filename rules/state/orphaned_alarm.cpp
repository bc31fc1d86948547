#include "checks/fixes/fixes.h"
#include "checks/facts/alarm_misuse.h"
#include "checks/platform/compatibility.h"
#include "checks/report/rule.h"
#include "parsers/text.h"

namespace durable::rules {
namespace {

void checkOrphanedAlarm(const DurableClass& type, Context& context) {
  for (const Occurrence& wipe : orphaningWipes(type)) {
    Finding finding{
        .at = wipe.step().at,
        .message = concat("before ", compatibility::deleteAllDate,
                          " `deleteAll()` keeps the alarm, so it later wakes ", ticked(type.name()),
                          " with its storage gone"),
        .label = "the alarm outlives this",
        .help =
            concat("call `deleteAlarm()` first, or add the ", ticked(compatibility::deleteAllFlag), " flag"),
    };
    Story story;
    story.at(*type.steps(Effect::Arm)[0], "sets an alarm").reaching(wipe);
    for (const Hosting* hosting : type.hostings) {
      const config::Environment& environment = *hosting->environment;
      if (compatibility::deleteAllDeletesAlarm(environment))
        continue;
      finding.environments.push_back(environmentName(environment));
      story.at(
          hosting->worker->config->at(*environment.date ? environment.date->span : hosting->declared->span),
          "the compatibility date in force");
    }
    finding.evidence = story;
    finding.fixes = fixes::deleteAlarmFirst(wipe.step());
    context.report(std::move(finding));
  }
}

} // namespace

Rule orphanedAlarm() {
  return {.name = "orphaned-alarm",
          .summary = "deleteAll leaves the alarm behind under an old date.",
          .checkClass = checkOrphanedAlarm};
}

} // namespace durable::rules
