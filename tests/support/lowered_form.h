#pragma once

#include "parsers/script/ir.h"

namespace durable::testing {

/// All that a module holds, as text, for comparing two readings of a script.
std::string describe(const ir::Module& module, bool withSpans = true);

} // namespace durable::testing
