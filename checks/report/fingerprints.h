#pragma once

#include "checks/project/project.h"
#include "checks/report/finding.h"

namespace durable {

/// Gives each of the sorted findings an identity made of its rule, its path in the project, the function
/// that it is in and the words of its code. Findings that share all four are numbered.
void assignFingerprints(const Project& project, std::vector<Finding>& findings);

} // namespace durable
