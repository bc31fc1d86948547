#pragma once

#include "checks/trace/search.h"

/// What the source around a step shows, and the trace does not keep.
namespace durable::storage {

/// The nodes of the step's function that hold the place, outermost first.
std::vector<const ir::Node*> nodesAround(const Step& step, Span place);
/// The innermost `try` of the step's function whose `catch` would get its error, or null.
const ir::Node* tryAround(const Step& step);
/// The innermost on the path whose `catch` does not always throw again.
const ir::Node* catcherOn(const Path& path);

} // namespace durable::storage
