#include "checks/facts/start_up_arms.h"
#include "checks/fixes/fixes.h"
#include "checks/report/costs.h"
#include "checks/report/rule.h"
#include "parsers/text.h"

namespace durable::rules {
namespace {

void checkStartupAlarm(const DurableClass& type, Context& context) {
  for (const auto& [arm, checksFirst] : startUpArms(type, context.milliseconds("hibernation-seconds"))) {
    const std::optional<double> delay = delayOf(type, arm.step()).shortest;
    const bool hibernatesFirst = delay.value_or(0) >= context.milliseconds("hibernation-seconds");
    Finding finding{.at = type.siteOf(arm.path).at,
                    .evidence = Story().reaching(arm).at(arm.step(), "sets the alarm")};
    if (arm.step().has(Trait::Scheduled)) {
      finding.message = concat("every wake of ", ticked(type.name()),
                               " adds another schedule, and each one wakes it again");
      finding.label = "one more schedule on each wake";
      finding.help = "pass `{ idempotent: true }` as the fourth argument, or look in `getSchedules()` first";
    } else {
      finding.message =
          concat("start-up replaces the alarm that woke ", ticked(type.name()),
                 hibernatesFirst ? ", so the object wakes again and again and its handler never runs"
                                 : ", so its handler runs late");
      finding.label = checksFirst ? "an alarm that is due is in the past, so it is replaced"
                                  : "nothing checks for a pending alarm";
      finding.help = "set it only if `await storage.getAlarm()` is null";
      if (!checksFirst)
        finding.fixes = fixes::guardAlarm(type, arm.path);
    }
    // Nothing is lost with a handler that does nothing.
    const auto works = [](const EntryPoint* it) {
      const Effects deeds =
          it->code->effects - flowEffects - Effects{Effect::Call, Effect::Arm, Effect::Recall};
      return it->code->callsOut ||
             reaches(stepsOf(*it->code), {deeds, std::not_fn(&Step::keepsPromise), anyStep});
    };
    if (const auto handlers = type.wokenBy(arm.step());
        !arm.step().has(Trait::Scheduled) && !handlers.empty() && std::ranges::none_of(handlers, works))
      finding.severity = Severity::Note;
    if (hibernatesFirst)
      finding.cost = costFor(context.project(), type, Cost::waking(delay));
    context.report(std::move(finding));
  }
}

} // namespace

Rule startupAlarm() {
  return {.name = "startup-alarm",
          .summary = "Start-up replaces the alarm that is due, or adds a schedule each time.",
          .thresholds = {{"hibernation-seconds", prices::hibernationSeconds}},
          .checkClass = checkStartupAlarm};
}

} // namespace durable::rules
