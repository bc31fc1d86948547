#pragma once

#include "parsers/source_file.h"
#include "tools/output/terminal.h"

namespace durable::output {

/// The first line of the location with its number, and under it a marker and the label.
std::string excerpt(Location at, std::string_view label, char marker, Style style, size_t gutterWidth,
                    Painter paint);

} // namespace durable::output
