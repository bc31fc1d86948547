#pragma once

#include "checks/platform/prices.h"
#include "checks/project/project.h"

namespace durable {

/// The cost of one object, with what multiplies it for this class.
Cost costFor(const Project& project, const DurableClass& type, Cost perObject);

} // namespace durable
