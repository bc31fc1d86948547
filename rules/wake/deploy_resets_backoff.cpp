#include "checks/report/costs.h"
#include "checks/report/rule.h"
#include "parsers/text.h"
#include "rules/wake/backoff_finding.h"

namespace durable::rules {
namespace {

void checkDeployResetsBackoff(const DurableClass& type, Context& context) {
  for (const BackoffReset& reset : backoffResets(type)) {
    if (reset.cause != BackoffReset::Cause::NewVersion)
      continue;
    Finding finding = backoffFinding(type, reset);
    finding.message = concat("every deploy zeroes the backoff in ", ticked(reset.counter->describe()),
                             ", so all failing objects start again at the shortest delay");
    finding.help =
        "count how often a new version has reset it and stop after a few, or resume from a longer delay";
    finding.cost = costFor(context.project(), type, {.assumptions = {"it depends on how often you deploy"}});
    context.report(std::move(finding));
  }
}

} // namespace

Rule deployResetsBackoff() {
  return {.name = "deploy-resets-backoff",
          .summary = "Every deploy zeroes a stored backoff.",
          .checkClass = checkDeployResetsBackoff};
}

} // namespace durable::rules
