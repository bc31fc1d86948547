#pragma once

#include "checks/facts/alarms.h"
#include "checks/facts/backoff.h"
#include "checks/report/rule.h"

namespace durable::rules {

/// What the two backoff rules have in common: the place, the story, and the rules that they overrule.
Finding backoffFinding(const DurableClass& type, const BackoffReset& reset);

} // namespace durable::rules
