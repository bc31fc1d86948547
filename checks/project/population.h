#pragma once

#include "checks/project/project.h"

/// These read files that no class reaches, so ask only about a class that is about to be reported.
namespace durable {

/// How many objects a class can have.
struct Population {
  enum class Size : uint8_t { Unknown, One, OnePerKey, Unbounded };
  Size size = Size::Unknown;
  /// Where the id that shows it is made.
  Location at;
  /// Every name is a constant, so there are a few objects at most.
  bool isFixed = false;
};
Population populationOf(const Project& project, const DurableClass& type);
/// The same, but it looks only for ids that are new each time, which takes fewer files.
Location unboundedIdOf(const Project& project, const DurableClass& type);

} // namespace durable
