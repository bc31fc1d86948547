#pragma once

#include "checks/run/analysis.h"

namespace durable {

/// Moves what the analysis's baselines hide from the report's findings to its `hidden`, and says what became
/// of each entry of the main one.
void applyBaselines(const Analysis& analysis, Report& report);

} // namespace durable
