#include "checks/fixes/layout.h"

#include <algorithm>

namespace durable::fixes {

std::string_view Layout::indentAt(uint32_t offset) const {
  const std::string_view line = text(lineOf(offset));
  return line.substr(0, line.find_first_not_of(" \t"));
}

std::string_view Layout::lineEndAt(uint32_t offset) const {
  const uint32_t number = std::min(file_.position(offset).line, file_.lineCount() - 1);
  return number == 0 ? "\n" : text({file_.line(number).end, file_.line(number + 1).begin});
}

std::optional<uint32_t> Layout::endOfLineAfter(uint32_t offset) const {
  const uint32_t next = skip(offset, " \t");
  // A line comment's span may take in the CR of a CRLF.
  const uint32_t end = lineOf(next).end;
  return next >= end ? std::optional(end) : std::nullopt;
}

uint32_t Layout::skip(uint32_t offset, std::string_view blanks) const {
  const std::string_view all = file_.text();
  while (true) {
    offset = std::min(all.find_first_not_of(blanks, offset), all.size());
    const auto comment = std::ranges::find(comments_, offset, &Span::begin);
    if (comment == comments_.end())
      return offset;
    offset = comment->end;
  }
}

} // namespace durable::fixes
