#include "checks/report/costs.h"
#include "checks/facts/retries.h"
#include "checks/report/rule.h"
#include "parsers/text.h"
#include "rules/wake/thresholds.h"

namespace durable::rules {
namespace {

void checkFlatRetry(const DurableClass& type, Context& context) {
  for (const FlatRetry& retry : flatRetries(type, retryLimitsOf(context))) {
    const Delay delay = delayOf(type, retry.reArm.step());
    const std::optional<double> period = delay.grows ? delay.longest : delay.shortest;
    Story story;
    story.reaching(retry.reArm);
    if (retry.armsFirst)
      story.at(retry.reArm.step(), "sets the next alarm first")
          .at(retry.failure, "if this rejects, that alarm replaces the platform's six retries");
    else
      story.at(retry.failure, "the operation fails").at(retry.reArm.step(), "sets the next try");
    Finding finding{
        .at = type.siteOf(retry.reArm.path).at,
        .message = concat("a permanent failure is retried ",
                          period ? concat("every ", describeDuration(*period), " ") : "", "for ever",
                          retry.memoryCounter ? concat(", because ", ticked(retry.memoryCounter->describe()),
                                                       " is lost when the object hibernates between tries")
                                              : ""),
        .label = "no stored count or deadline ends this",
        .help = "store the number of tries, make the delay grow with it, and park the work after a limit",
        .evidence = story,
        .cost = costFor(context.project(), type, Cost::waking(period)),
    };
    finding.cost->assumptions.insert(finding.cost->assumptions.begin(), "the failure lasts");
    for (const Occurrence& reArm : reArmsOf(type, *retry.reArm.entry))
      finding.overrule("endless-alarm", reArm.path);
    if (retry.memoryCounter)
      finding.overrule("state-lost-on-wake", type.readsOf(*retry.memoryCounter));
    context.report(std::move(finding));
  }
}

} // namespace

Rule flatRetry() {
  return {.name = "flat-retry",
          .summary = "A failure is retried at a fixed pace with no end.",
          .thresholds =
              jobThresholds({{"reprobe-seconds", 3600}, {"hibernation-seconds", prices::hibernationSeconds}}),
          .checkClass = checkFlatRetry};
}

} // namespace durable::rules
