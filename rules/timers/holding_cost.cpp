#include "rules/timers/holding_cost.h"

#include "checks/platform/compatibility.h"

namespace durable::rules {

Cost costOfHolding(const Project& project, const DurableClass& type, double seconds) {
  // Source: the Durable Objects lifecycle page.
  constexpr double latestEvictionSeconds = 140;
  const auto keepsAlive = [](const Hosting* it) {
    return compatibility::keepAliveIn(*it->environment) == compatibility::KeepAlive::On;
  };
  if (type.hostings.empty() || std::ranges::any_of(type.hostings, keepsAlive))
    return costFor(project, type, Cost::holding(seconds));
  Cost cost = Cost::holding(std::min(seconds, latestEvictionSeconds));
  cost.assumptions.back() = "keep-alive is off, so it is evicted after at most 140 s";
  return costFor(project, type, cost);
}

} // namespace durable::rules
