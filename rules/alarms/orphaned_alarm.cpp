#include "checks/facts/alarms.h"
#include "checks/fixes/fixes.h"
#include "checks/platform/compatibility.h"
#include "checks/report/rule.h"
#include "parsers/text.h"

namespace durable::rules {
namespace {

/// The `deleteAll()` calls that leave an alarm behind.
std::vector<Occurrence> orphaningWipes(const DurableClass& type) {
  std::vector<Occurrence> found;
  if (type.steps(Effect::Arm).empty() || wipeDeletesAlarm(type))
    return found;
  const auto deletesAlarm = [](const Step& step) {
    return !step.is(Effect::Disarm) || !step.has(Trait::Scheduled);
  };
  for (const Step* wipe : type.steps(Effect::Wipe))
    for (Occurrence& way : wipe->name == "deleteAll" ? type.occurrences(*wipe) : std::vector<Occurrence>()) {
      const bool isHandled =
          way.entry->isWake() || (way.entry->role == Role::Handler && !way.entry->isRoute()) ||
          (way.entry->role == Role::Rpc && way.entry->alsoCalledInside) ||
          !findFirst(stepsBefore(way.path), {{Effect::Disarm}, deletesAlarm}).empty() ||
          !findFirst(stepsAfter(way.path), {{Effect::Disarm, Effect::Arm}, deletesAlarm}).empty();
      if (!isHandled) {
        found.push_back(std::move(way));
        break;
      }
    }
  return found;
}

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
