#include "checks/report/concern.h"

#include "checks/facts/durable_class.h"
#include "parsers/text.h"

#include <algorithm>
#include <array>

namespace durable {

bool concerns(const Finding& finding, const DurableClass& type) {
  const auto isInItsCode = [&](const auto& part) { return type.usesFile(part.at.file); };
  if (!isInItsCode(finding))
    return finding.environments.empty() && finding.className == type.name() &&
           std::ranges::any_of(finding.evidence, isInItsCode);
  const auto isHere = [&](const Step* step) {
    return step->at == finding.at || step->consumer == finding.at;
  };
  return finding.className.empty() || finding.className == type.name() ||
         std::ranges::any_of(std::array{Effect::Call, Effect::Interval, Effect::Timeout, Effect::Sleep,
                                        Effect::WaitUntil, Effect::Arm, Effect::Remote, Effect::Assign,
                                        Effect::AcceptSocket, Effect::LibraryTimer},
                             [&](Effect effect) { return std::ranges::any_of(type.steps(effect), isHere); });
}

bool holdsObject(const Finding& finding) {
  return isOneOf(finding.rule, {"uncleared-interval", "stray-timeout", "never-settling-promise",
                                "blocked-hibernation", "pinned-stub"});
}

} // namespace durable
