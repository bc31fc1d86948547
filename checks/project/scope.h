#pragma once

#include "checks/project/clues.h"
#include "checks/project/project.h"

#include <set>

namespace durable {

/// The scripts of the Workers that are judged: what their entry points import, apart from what lies in
/// another Worker's folder. Where an entry point may not lead to the classes, its own folder supplies them.
std::set<std::string> scriptsOfWorkers(const Project& project, const std::vector<Clues>& clues);

} // namespace durable
