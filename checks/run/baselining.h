#pragma once

#include "checks/run/analysis.h"

namespace durable {

/// Moves what the analysis's baseline hides from the report's findings to its `hidden`, and says what became
/// of each entry. `selected` are the rules that ran.
void applyBaseline(const Analysis& analysis, RuleList selected, Report& report);

} // namespace durable
