#pragma once

#include "parsers/script/ir.h"

namespace durable::testing {

/// A module's code, variables and exports as text, for comparing two readings of a script.
std::string describe(const ir::Module& module);

} // namespace durable::testing
