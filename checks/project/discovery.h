#pragma once

#include "checks/project/project_cache.h"

namespace durable {

struct Discovered {
  /// By path and line.
  std::vector<std::shared_ptr<DurableClass>> classes;
  /// Those of plain Workers, by path.
  std::vector<std::shared_ptr<DurableClass>> handlers;
  /// The scripts that finding and tracing them takes, by path.
  std::vector<ParsedScript> scripts;
};

/// Finds the classes that the Workers host and those that only the source shows, traces each that the cache
/// lacks, and fills in the hostings.
Discovered discoverClasses(const Project& project, std::deque<Worker>& workers, ProjectCache& cache);

} // namespace durable
