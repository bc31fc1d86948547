#pragma once

#include "checks/project/project.h"

namespace durable {

/// The path of the environment's `main`. Empty if it has none, or that is missing, built output or no script.
std::string mainScriptOf(const Project& project, const Worker& worker,
                         const config::Environment& environment);
/// The path of a `main` that is written in Python, or else empty.
std::string pythonMainOf(const Worker& worker, const config::Environment& environment);

} // namespace durable
