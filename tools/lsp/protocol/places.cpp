#include "tools/lsp/protocol/places.h"

#include "checks/files/paths.h"
#include "tools/lib/output/uri.h"

#include <algorithm>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/ConvertUTF.h>

namespace durable::lsp {

Range rangeOf(const SourceFile& file, Span span, Encoding encoding) {
  const auto pointAt = [&](uint32_t offset) {
    const Position position = file.position(offset);
    return Point{position.line - 1,
                 encoding == Encoding::Utf8 ? offset - file.line(position.line).begin : position.column - 1};
  };
  return {pointAt(span.begin), pointAt(span.end)};
}

uint32_t offsetOf(const SourceFile& file, Point point, Encoding encoding) {
  if (point.line >= file.lineCount())
    return static_cast<uint32_t>(file.text().size());
  const Span line = file.line(point.line + 1);
  uint32_t offset = line.begin;
  for (uint32_t units = 0; offset < line.end && units < point.character;) {
    const unsigned bytes = llvm::getNumBytesForUTF8(file.text()[offset]);
    units += encoding == Encoding::Utf8 ? bytes : bytes < 4 ? 1 : 2;
    offset += bytes;
  }
  return std::min(offset, line.end);
}

std::string uriOf(std::string_view path) {
  return "file://" + output::percentEncoded(path);
}

std::string pathOf(std::string_view uri) {
  llvm::StringRef rest = uri;
  if (!rest.consume_front_insensitive("file:"))
    return "";
  if (rest.consume_front("//"))
    rest.consume_front("localhost");
  std::string path;
  for (size_t i = 0; i < rest.size(); ++i) {
    const bool isEscape = rest[i] == '%' && i + 2 < rest.size() && llvm::isHexDigit(rest[i + 1]) &&
                          llvm::isHexDigit(rest[i + 2]);
    path += isEscape ? static_cast<char>(llvm::hexFromNibbles(rest[i + 1], rest[i + 2])) : rest[i];
    i += isEscape ? 2 : 0;
  }
  return path.starts_with('/') && path.find('\0') == std::string::npos ? paths::join("/", path) : "";
}

} // namespace durable::lsp
