#include "checks/report/costs.h"
#include "checks/report/rule.h"
#include "parsers/text.h"
#include "rules/wake/backoff_finding.h"

namespace durable::rules {
namespace {

void checkEagerBackoffReset(const DurableClass& type, Context& context) {
  constexpr std::array when{"on every wake", "before an attempt that can still fail",
                            "by one successful run while work remains"};
  for (const BackoffReset& reset : backoffResets(type)) {
    if (reset.cause == BackoffReset::Cause::NewVersion)
      continue;
    Finding finding = backoffFinding(type, reset);
    finding.message =
        concat("the backoff in ", ticked(reset.counter->describe()), " is reset ",
               when[static_cast<size_t>(reset.cause)], ", so a failing object never slows down");
    finding.help =
        "reset it only when the work is done or has advanced, or after several successful runs in a row";
    finding.cost = costFor(context.project(), type, Cost::waking(delayOf(type, reset.reArm.step()).shortest));
    finding.cost->assumptions.insert(finding.cost->assumptions.begin(),
                                     "the object stays at the shortest delay");
    context.report(std::move(finding));
  }
}

} // namespace

Rule eagerBackoffReset() {
  return {.name = "eager-backoff-reset",
          .summary = "A backoff is reset in each round of a failing cycle.",
          .checkClass = checkEagerBackoffReset};
}

} // namespace durable::rules
