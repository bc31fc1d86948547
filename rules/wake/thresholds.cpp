#include "rules/wake/thresholds.h"

#include "checks/files/parallel.h"
#include "rules/rules.h"

namespace durable::rules {

RetryLimits retryLimitsOf(const Context& flatRetry) {
  return {flatRetry.jobLimits(), flatRetry.milliseconds("reprobe-seconds"),
          flatRetry.milliseconds("hibernation-seconds")};
}

WakeGraph wakeGraphOf(const Analysis& analysis) {
  const auto ask = [&](std::string_view name, const auto& question) {
    const Rule& rule = ruleNamed(all(), name);
    const RuleSettings settings = analysis.settings().of(rule);
    std::vector<Finding> none;
    return question(Context(analysis.project(), rule, settings.thresholds, none));
  };
  const RetryLimits retries = ask("flat-retry", retryLimitsOf);
  const double hibernationMs =
      ask("startup-alarm", [](const Context& it) { return it.milliseconds("hibernation-seconds"); });
  WakeGraph graph;
  for (const auto& type : analysis.project().classes())
    type->startWork();
  onLargeStack([&] {
    graph = withinEffort([&] { return durable::wakeGraphOf(analysis.project(), retries, hibernationMs); });
  });
  return graph;
}

} // namespace durable::rules
