#include "checks/facts/unsettled_waits.h"
#include "checks/report/rule.h"
#include "parsers/text.h"
#include "rules/timers/holding_cost.h"

namespace durable::rules {
namespace {

void checkNeverSettlingPromise(const DurableClass& type, Context& context) {
  for (const auto& [waitUntil, path] : unsettledWaits(type))
    context.report({
        .at = waitUntil->at,
        .message = concat("this promise can never settle, so it holds ", ticked(type.name()),
                          " awake and billed for as long as the platform allows"),
        .label = "waits for ever",
        .help =
            "remove it, and keep what must survive in storage; no promise keeps an object through a restart",
        .evidence = Story()
                        .reaching(type.occurrence(*waitUntil))
                        .through(path)
                        .at(*path.back(), path.back()->has(Trait::NeverSettles)
                                              ? "its executor uses neither `resolve` nor `reject`"
                                              : "`resolve` is put in a field that nothing reads"),
        .severity = Severity::Error,
        .cost = costOfHolding(context.project(), type, prices::keepAliveWindowSeconds),
    });
}

} // namespace

Rule neverSettlingPromise() {
  return {.name = "never-settling-promise",
          .summary = "The promise given to waitUntil cannot settle.",
          .severity = Severity::Error,
          .checkClass = checkNeverSettlingPromise};
}

} // namespace durable::rules
