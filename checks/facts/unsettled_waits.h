#pragma once

#include "checks/facts/durable_class.h"

namespace durable {

/// For each `waitUntil` whose promise cannot settle: the way from it to that promise.
std::vector<std::pair<const Step*, Path>> unsettledWaits(const DurableClass& type);

} // namespace durable
