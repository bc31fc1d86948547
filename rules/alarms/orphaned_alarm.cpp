#include "checks/facts/alarms.h"
#include "checks/facts/paths.h"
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
  const auto deletesAlarm = [](const Step& it) { return it.is(Effect::Arm) || !it.has(Trait::Scheduled); };
  for (const Step* wipe : type.steps(Effect::Wipe))
    for (Occurrence& way : wipe->name == "deleteAll" ? type.occurrences(*wipe) : std::vector<Occurrence>()) {
      const bool isHandled = way.entry->isWake() ||
                             (way.entry->role == Role::Handler && !way.entry->isRoute()) ||
                             (way.entry->role == Role::Rpc && way.entry->alsoCalledInside) ||
                             reaches(stepsBefore(way.path), {{Effect::Disarm}, deletesAlarm}) ||
                             reaches(stepsAfter(way.path), {{Effect::Disarm, Effect::Arm}, deletesAlarm});
      if (!isHandled) {
        found.push_back(std::move(way));
        break;
      }
    }
  return found;
}

/// Whether the handler, finding nothing stored, is bound to do something that matters.
bool actsWhenWiped(const DurableClass& type, const EntryPoint& handler, const Path& wipe) {
  const auto matters = [&](const Step& it) {
    // A statement fails, or makes its table again. Rows that were looked at first have left it no work.
    if (it.is(Effect::Read))
      return it.has(Trait::UsesSql) && !asksAbout(wipe, *it.place);
    // A second wipe takes what was stored since, unless storing that moves the alarm.
    return !it.is(Effect::Wipe) || std::ranges::none_of(type.steps(Effect::Write), [&](const Step* write) {
      return armBeside(type, *write);
    });
  };
  // What does not hang on storage goes as it did before the wipe.
  const auto isBesideStorage = [&](const Value& condition) {
    return !type.sourcesBehind(condition.origins).has(Source::Stored);
  };
  const Effects deeds{Effect::Read, Effect::Write, Effect::Wipe, Effect::Arm, Effect::Remote, Effect::Escape};
  // A handler that can find nothing left and delete the alarm tidies up after itself.
  return Paths(type, Scenario::Wiped, {deeds, matters}, isBesideStorage).must(*handler.code) &&
         !reaches(stepsOf(*handler.code), Paths::in(type, Scenario::Wiped).within({{Effect::Disarm}}));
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
    const std::vector<const EntryPoint*> handlers = type.wokenBy(*type.steps(Effect::Arm)[0]);
    if (!handlers.empty() && !type.isPartlyOutOfView() &&
        std::ranges::none_of(handlers,
                             [&](const EntryPoint* it) { return actsWhenWiped(type, *it, wipe.path); })) {
      finding.severity = Severity::Note;
      finding.message += "; the handler then seems to have nothing to do, so this may cost only one wake";
    }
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
