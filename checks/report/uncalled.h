#pragma once

#include "checks/project/project.h"
#include "checks/report/finding.h"

namespace durable {

/// Makes a note of each of the class's warnings that lies in code which nothing calls, and says why.
void softenUncalled(const Project& project, const DurableClass& type, std::vector<Finding>& findings);

} // namespace durable
