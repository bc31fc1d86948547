#pragma once

#include "tools/lib/fix/plan.h"

namespace durable::fix {

/// The plan as `clang-apply-replacements` reads it.
std::string toYaml(const Plan& plan);
/// Whether the text is of that kind.
bool isYamlOfFixes(std::string_view text);

} // namespace durable::fix
