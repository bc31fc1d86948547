#pragma once

#include <string>

namespace durable::syntax {

/// The part of `maskRefused` that blanks types.
void maskRefusedTypes(std::string& text);

} // namespace durable::syntax
