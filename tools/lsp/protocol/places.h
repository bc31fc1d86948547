#pragma once

#include "parsers/source_file.h"

/// How the protocol names files and places in them.
namespace durable::lsp {

/// What a character offset counts.
enum class Encoding : uint8_t { Utf16, Utf8 };

/// Counted from 0.
struct Point {
  uint32_t line = 0;
  uint32_t character = 0;

  auto operator<=>(const Point&) const = default;
};

struct Range {
  Point start;
  Point end;

  bool touches(Range other) const { return start <= other.end && other.start <= end; }
};

Range rangeOf(const SourceFile& file, Span span, Encoding encoding);
/// A point past the end of its line or of the file means that end.
uint32_t offsetOf(const SourceFile& file, Point point, Encoding encoding);

std::string uriOf(std::string_view path);
/// Empty unless the URI names a file of this machine.
std::string pathOf(std::string_view uri);

} // namespace durable::lsp
