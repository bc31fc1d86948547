#pragma once

#include "checks/trace/value.h"

/// Decides when two calls of a function can share one trace.
namespace durable::contexts {

/// Equal only for calls that cannot differ.
size_t exactKey(const Closure& closure, std::span<const Value> arguments);
/// Equal for calls that differ only in data: the same code and platform objects are passed in.
size_t shapeKey(const Closure& closure, std::span<const Value> arguments);
/// Whether the atom is, or holds, something that `shapeKey` tells apart.
bool affectsShape(const Atom& atom);

} // namespace durable::contexts
