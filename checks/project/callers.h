#pragma once

#include "checks/project/project.h"

/// What the rest of the repository does with a class. These read files that no class reaches, so they are
/// asked only about a class that is about to be reported.
namespace durable {

/// How many objects a class can have.
struct Population {
  enum class Size : uint8_t { Unknown, One, OnePerKey, Unbounded };
  Size size = Size::Unknown;
  /// Where the id that shows it is made.
  Location at;
};
Population populationOf(const Project& project, const DurableClass& type);
/// The same, but it looks only for ids that are new each time, which takes fewer files.
Location unboundedIdOf(const Project& project, const DurableClass& type);

/// Where a binding of the caller's Workers leads, whether or not that class has been traced.
std::vector<const Hosting*> hostingsBehind(const Project& project, const DurableClass& caller,
                                           std::string_view binding);
/// The class that a binding of the caller's Workers leads to, if it is in the repository.
const DurableClass* classBehind(const Project& project, const DurableClass& caller, std::string_view binding);

/// Whether a Worker starts this entry point without waiting for it, and so is not held by it.
bool isDetachedByCaller(const Project& project, const DurableClass& type, const EntryPoint& entry);

} // namespace durable
