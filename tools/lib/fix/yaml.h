#pragma once

#include "tools/lib/fix/plan.h"

namespace durable::fix {

/// The plan as `clang-apply-replacements` reads it.
std::string toYaml(const Plan& plan);

} // namespace durable::fix
