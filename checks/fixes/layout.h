#pragma once

#include "parsers/source_file.h"

#include <optional>
#include <span>

namespace durable::fixes {

/// How a script or a config is laid out, so that new text can look like its surroundings.
class Layout {
public:
  Layout(const SourceFile& file, std::span<const Span> comments) : file_(file), comments_(comments) {}

  const SourceFile& file() const { return file_; }
  std::string_view text(Span span) const { return file_.text(span); }
  Span lineOf(uint32_t offset) const { return file_.line(file_.position(offset).line); }
  /// The blanks that begin the offset's line.
  std::string_view indentAt(uint32_t offset) const;
  /// What ends the offset's line, or the one before if it is the last.
  std::string_view lineEndAt(uint32_t offset) const;
  bool startsLine(uint32_t offset) const { return lineOf(offset).begin + indentAt(offset).size() == offset; }
  /// The end of the line, if only blanks and comments lie between it and the offset.
  std::optional<uint32_t> endOfLineAfter(uint32_t offset) const;
  /// The first offset from this one that is neither white space nor in a comment.
  uint32_t nextCode(uint32_t offset) const { return skip(offset, " \t\r\n"); }

private:
  uint32_t skip(uint32_t offset, std::string_view blanks) const;

  const SourceFile& file_;
  std::span<const Span> comments_;
};

} // namespace durable::fixes
