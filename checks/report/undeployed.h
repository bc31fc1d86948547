#pragma once

#include "checks/project/project.h"
#include "checks/report/finding.h"

namespace durable {

/// Makes a note of each finding about something that is never deployed, and says why.
void softenUndeployed(const Project& project, std::vector<Finding>& findings);

} // namespace durable
