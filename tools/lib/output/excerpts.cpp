#include "tools/lib/output/excerpts.h"

#include "parsers/text.h"

namespace durable::output {

Excerpt excerpt(Location at, std::string_view label, char marker, Style style, size_t gutterWidth,
                Painter paint) {
  // A minified line is cut down to the part around the location.
  constexpr uint32_t mostBefore = 80;
  constexpr uint32_t mostShown = 160;
  const SourceFile& file = *at.file;
  const std::string number = std::to_string(at.begin().line);
  const Span line = file.line(at.begin().line);
  const auto wholeCharacter = [&](uint32_t offset) {
    while (offset > line.begin && offset < line.end && (file.text()[offset] & 0xC0) == 0x80)
      --offset;
    return offset;
  };
  const uint32_t begin = std::min(at.span.begin, line.end);
  const uint32_t from = begin - line.begin > mostBefore ? wholeCharacter(begin - mostBefore / 2) : line.begin;
  const uint32_t to = wholeCharacter(std::min(line.end, from + mostShown));
  const uint32_t end = std::max(begin, std::min(at.span.end, to));

  const std::string before = concat(from > line.begin ? "..." : "", printable(file.text({from, begin})));
  const std::string marked = printable(file.text({begin, end}));
  const std::string after = concat(printable(file.text({end, to})), to < line.end ? "..." : "");
  const std::string underline(std::max<size_t>(1, displayWidth(marked)), marker);
  return {concat(paint(Style::Gutter, concat(std::string(gutterWidth - number.size(), ' '), number, " |")),
                 " ", before, marked, after, "\n"),
          concat(paint(Style::Gutter, concat(std::string(gutterWidth, ' '), " |")), " ",
                 std::string(displayWidth(before), ' '),
                 paint(style, concat(underline, label.empty() ? "" : " ", printable(label))), "\n")};
}

} // namespace durable::output
