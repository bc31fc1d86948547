#pragma once

#include "checks/project/project.h"

/// How the rest of the repository calls a class. Ask only about a class that is about to be reported.
namespace durable {

/// False if the Workers that bind the class are all in view, and none of their scripts names the method.
bool mayBeCalled(const Project& project, const DurableClass& type, const EntryPoint& method);

/// Whether a script other than the class's own calls a method of that name.
bool isSeenCalled(const Project& project, const DurableClass& type, const EntryPoint& method);

/// Whether a Worker starts this entry point without waiting for it, and so is not held by it.
bool isDetachedByCaller(const Project& project, const DurableClass& type, const EntryPoint& entry);

} // namespace durable
