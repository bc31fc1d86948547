#pragma once

#include "checks/trace/tracer.h"

namespace durable {

/// Whether a class with no known base is built like a Durable Object. Only tracing shows whether it then uses
/// its first argument as the object's state.
bool looksLikePlainObject(const ClassValue& type);

} // namespace durable
