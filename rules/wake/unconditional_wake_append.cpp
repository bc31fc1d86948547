#include "checks/facts/alarms.h"
#include "checks/facts/wake_appends.h"
#include "checks/report/costs.h"
#include "checks/report/rule.h"
#include "parsers/text.h"

namespace durable::rules {
namespace {

void checkUnconditionalWakeAppend(const DurableClass& type, Context& context) {
  for (const WakeAppend& append : wakeAppends(type)) {
    const std::string record =
        append.event.empty() ? "a new record" : concat("a ", ticked(append.event), " record");
    Story story;
    story.reaching(append.write).at(append.write.step(), "adds the record to storage");
    Finding finding{
        .at = append.site->at,
        .message = concat("every wake of ", ticked(type.name()), " appends ", record,
                          append.arm.empty() ? ", so the log grows even when nothing happens"
                                             : " and that sets an alarm, so each wake causes the next"),
        .label = "nothing stored decides whether this runs",
        .help = "log the wake instead of storing it; or skip the append when the newest record is already "
                "this one, or give it a stable key",
        .severity = append.armsUnconditionally ? Severity::Error : Severity::Warning,
    };
    if (!append.arm.empty()) {
      story.through(append.arm).at(*append.arm.back(), "sets the alarm, which wakes the object again");
      finding.overrule("startup-alarm", joined(append.write.path, append.arm));
      finding.cost =
          costFor(context.project(), type, Cost::waking(delayOf(type, *append.arm.back()).shortest));
      finding.cost->assumptions.insert(finding.cost->assumptions.begin(),
                                       "the object hibernates or resets between alarms");
    }
    finding.evidence = story;
    context.report(std::move(finding));
  }
}

} // namespace

Rule unconditionalWakeAppend() {
  return {.name = "unconditional-wake-append",
          .summary = "Every wake adds a record, which can cause the next wake.",
          .severity = Severity::Error,
          .checkClass = checkUnconditionalWakeAppend};
}

} // namespace durable::rules
