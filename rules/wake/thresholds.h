#pragma once

#include "checks/model/retries.h"
#include "checks/model/wake_graph.h"
#include "checks/report/runner.h"

namespace durable::rules {

RetryLimits retryLimitsOf(const Context& flatRetry);
/// With its loops marked by the thresholds that the rules use in this project.
WakeGraph wakeGraphOf(const Analysis& analysis);

} // namespace durable::rules
