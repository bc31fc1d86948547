#pragma once

#include "parsers/name_filter.h"

#include <cstdint>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

namespace durable {

/// A range of bytes in a file's text. The end is exclusive.
struct Span {
  uint32_t begin = 0;
  uint32_t end = 0;

  bool contains(Span other) const { return begin <= other.begin && other.end <= end; }
  bool operator==(const Span&) const = default;
};

/// Counted from 1. Columns count UTF-16 units, as JavaScript tools do.
struct Position {
  uint32_t line = 1;
  uint32_t column = 1;
};

constexpr std::string_view byteOrderMark = "\xEF\xBB\xBF";

/// The text of one file, without its byte order mark.
class SourceFile {
public:
  SourceFile(std::string path, std::string text);

  const std::string& path() const { return path_; }
  std::string_view text() const { return text_; }
  std::string_view text(Span span) const { return text().substr(span.begin, span.end - span.begin); }
  bool hadByteOrderMark() const { return hadByteOrderMark_; }
  /// The text as it was read.
  std::string bytes() const { return std::string(hadByteOrderMark_ ? byteOrderMark : "") + text_; }

  Position position(uint32_t offset) const;
  uint32_t lineCount() const { return static_cast<uint32_t>(lineStarts().size()); }
  /// The line without its line end.
  Span line(uint32_t number) const;
  /// For searching it for many names. Making it takes as long as ten searches.
  const NameFilter& names() const;

private:
  const std::vector<uint32_t>& lineStarts() const;

  std::string path_;
  std::string text_;
  bool hadByteOrderMark_ = false;
  mutable std::once_flag indexed_;
  mutable std::vector<uint32_t> lineStarts_;
  mutable std::once_flag filtered_;
  mutable std::unique_ptr<NameFilter> names_;
};

struct Location {
  const SourceFile* file = nullptr;
  Span span;

  explicit operator bool() const { return file != nullptr; }
  Position begin() const { return file->position(span.begin); }
  Position end() const { return file->position(span.end); }
  std::string_view text() const { return file->text(span); }
  bool operator==(const Location&) const = default;
  /// By path, then by offset.
  bool operator<(const Location& other) const;
};

/// Something a reader could not make sense of.
struct Problem {
  Span span;
  std::string message;
};

} // namespace durable
