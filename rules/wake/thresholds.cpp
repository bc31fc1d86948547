#include "rules/wake/thresholds.h"

#include "checks/files/parallel.h"
#include "rules/rules.h"
#include "rules/wake/flat_retry.h"

namespace durable::rules {

WakeGraph wakeGraphOf(const Analysis& analysis) {
  const auto ask = [&](const FolderSettings& own, std::string_view name, const auto& question) {
    const Rule& rule = ruleNamed(all(), name);
    const RuleSettings settings = own.of(rule);
    std::vector<Finding> none;
    return question(Context(analysis.project(), rule, settings.thresholds, none));
  };
  const auto retries = [&](const DurableClass& type) {
    std::vector<Occurrence> reArms;
    const FolderSettings& own = analysis.settingsOf(type.location().file->path());
    for (const FlatRetry& retry :
         ask(own, "flat-retry", [&](const Context& it) { return flatRetries(type, it); }))
      reArms.push_back(retry.reArm);
    return reArms;
  };
  const double hibernationMs = ask(analysis.settings(), "startup-alarm",
                                   [](const Context& it) { return it.milliseconds("hibernation-seconds"); });
  WakeGraph graph;
  for (const auto& type : analysis.project().classes())
    type->startWork();
  onLargeStack([&] {
    graph = withinEffort([&] { return durable::wakeGraphOf(analysis.project(), retries, hibernationMs); });
  });
  return graph;
}

} // namespace durable::rules
