#include "tools/audit/charges.h"

#include "checks/platform/prices.h"

#include <algorithm>

namespace durable::audit {
namespace {

using namespace prices;

constexpr double hoursPerDay = 24;

struct Scenario {
  std::string_view key;
  std::string_view wording;
  double secondsADay;
};
constexpr std::array<Scenario, residences.size()> scenarios{{
    {"window-a-day", "15 minutes a day", keepAliveWindowSeconds},
    {"window-an-hour", "15 minutes an hour", hoursPerDay* keepAliveWindowSeconds},
    {"always", "all the time", secondsPerDay},
}};

} // namespace

Charge chargeFor(Residence residence, double objects) {
  const Scenario& scenario = scenarios[static_cast<size_t>(residence)];
  const double daily = gigabyteSeconds(scenario.secondsADay, objects);
  const double monthly = daily * daysPerMonth;
  return {scenario.key,
          scenario.wording,
          daily,
          monthly,
          daily / freePerDay.gigabyteSeconds,
          monthly / paidPerMonth.gigabyteSeconds,
          std::max(0.0, monthly - paidPerMonth.gigabyteSeconds) * perGigabyteSecond};
}

double dollarsPerResidentHour(double objects) {
  return gigabyteSeconds(secondsPerDay / hoursPerDay, objects) * perGigabyteSecond;
}

} // namespace durable::audit
