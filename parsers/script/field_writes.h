#pragma once

#include "parsers/script/ir.h"

namespace durable::ir {

/// Those in the class's own code. A class inside it has another `this`.
std::vector<FieldWrite> fieldWritesOf(const Class& definition);

} // namespace durable::ir
