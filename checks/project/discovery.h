#pragma once

#include "checks/project/clues.h"
#include "checks/project/project.h"

namespace durable {

/// Finds the classes that the Workers host and those that only the source shows, traces each once, and
/// fills in the hostings.
std::vector<std::unique_ptr<DurableClass>>
discoverClasses(const Project& project, std::deque<Worker>& workers, const std::vector<Clues>& clues);

} // namespace durable
