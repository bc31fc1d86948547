#pragma once

#include "parsers/source_file.h"
#include "tools/lib/output/terminal.h"

namespace durable::output {

/// Two lines of output.
struct Excerpt {
  /// The first line of the location, with its number.
  std::string source;
  /// The underline and its label.
  std::string mark;
};

Excerpt excerpt(Location at, std::string_view label, char marker, Style style, size_t gutterWidth,
                Painter paint);

} // namespace durable::output
