#pragma once

#include "checks/facts/durable_class.h"
#include "checks/files/resolver.h"

/// Whether keep-alive could hold an object for more than its work. A rule reports what it is sure of and is
/// otherwise silent; a safe fix needs the opposite, so here every doubt counts against the class.
namespace durable::fixes {

/// None of the code that the class may run is out of view, but for the runtime's own.
bool isWhollyInView(const DurableClass& type, Resolver& resolver);
/// It has a timer, a loop or a promise that is not known to end with its work.
bool mayLinger(const DurableClass& type);

} // namespace durable::fixes
