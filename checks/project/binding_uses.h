#pragma once

#include "checks/project/project.h"

namespace durable {

/// Where the code that `main` reaches depends on a binding. Empty if it never names the binding, or
/// checks whether it is there. It parses that code, so ask only about a binding that is about to be reported.
Location dependenceOn(const Project& project, const ir::Module& main, std::string_view binding);

} // namespace durable
