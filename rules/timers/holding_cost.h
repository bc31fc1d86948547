#pragma once

#include "checks/report/costs.h"

namespace durable::rules {

/// The cost of something that stays pending for so long, under the keep-alive setting that the class has.
Cost costOfHolding(const Project& project, const DurableClass& type, double seconds);

} // namespace durable::rules
