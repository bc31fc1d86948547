#pragma once

#include "checks/project/project.h"
#include "checks/report/finding.h"

namespace durable {

/// It is a public method that nothing in the repository calls, although the calls of others are in view.
bool isUncalled(const Project& project, const DurableClass& type, const EntryPoint& entry);

/// Makes a note of each of the class's warnings that lies in code which nothing calls, and says why.
void softenUncalled(const Project& project, const DurableClass& type, std::vector<Finding>& findings);

} // namespace durable
