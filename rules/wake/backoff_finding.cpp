#include "rules/wake/backoff_finding.h"

#include "parsers/text.h"

namespace durable::rules {

Finding backoffFinding(const DurableClass& type, const BackoffReset& reset) {
  Finding finding{.at = reset.at, .label = "back to the shortest delay"};
  finding.evidence =
      Story()
          .at(*reset.increment, concat("counts the tries in ", ticked(reset.counter->describe())))
          .at(type.siteOf(reset.reArm.path), concat("the next try depends on that count (",
                                                    delayOf(type, reset.reArm.step()).describe(), ")"))
          .reaching(reset.reset)
          .at(reset.reset.step().at == reset.increment->at ? reset.at : reset.reset.step().at,
              "sets the count to zero");
  for (const Occurrence& reArm : reArmsOf(type, *reset.reArm.entry))
    for (const std::string_view rule : {"flat-retry", "endless-alarm"})
      finding.overrule(rule, reArm.path);
  finding.overrule("state-lost-on-wake", type.readsOf(*reset.counter));
  return finding;
}

} // namespace durable::rules
