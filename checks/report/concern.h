#pragma once

#include "checks/report/finding.h"

namespace durable {

class DurableClass;

/// Whether the class runs the code that the finding is about. A finding in a shared base or helper names only
/// one of the classes that do.
bool concerns(const Finding& finding, const DurableClass& type);

/// What it reports stays pending, and so holds the object in memory, for longer with keep-alive.
bool holdsObject(const Finding& finding);

} // namespace durable
