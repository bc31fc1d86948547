#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace durable::output {

enum class Style : uint8_t { Bold, Error, Warning, Note, Gutter, Help };

/// Adds colour, if it is wanted.
struct Painter {
  bool enabled = false;
  std::string operator()(Style style, std::string_view text) const;
};

/// The text with control characters, direction overrides and invalid UTF-8 replaced, so that nothing in the
/// analysed code can drive a terminal. A tab becomes four spaces.
std::string printable(std::string_view text);
/// How many columns printable text takes.
size_t displayWidth(std::string_view text);

} // namespace durable::output
