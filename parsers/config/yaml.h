#pragma once

#include "parsers/config/document.h"

namespace durable::config {

/// The first document, up to its first mistake. Every scalar is a string, and no value has a span. An alias
/// is followed only to a short scalar, so that a small file cannot fill the memory.
Value readYaml(std::string_view text);

} // namespace durable::config
