#pragma once

#include "checks/project/wake_graph.h"
#include "checks/run/analysis.h"

namespace durable::rules {

/// With its loops marked by the thresholds that the rules use in this project.
WakeGraph wakeGraphOf(const Analysis& analysis);

} // namespace durable::rules
