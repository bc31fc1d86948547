#include "parsers/text.h"
#include "tools/lib/output/blocks.h"

namespace durable::output {
namespace {

/// Continues under the end of `lead`.
std::string wrapped(std::string_view lead, std::string_view text) {
  constexpr size_t width = 100;
  const std::string safe = printable(text);
  std::string out(lead);
  size_t column = lead.size();
  for (const std::string_view word : split(safe, ' ')) {
    const size_t length = displayWidth(word);
    if (column > lead.size()) {
      const bool fits = column + 1 + length <= width;
      out += fits ? " " : concat("\n", std::string(lead.size(), ' '));
      column = fits ? column + 1 : lead.size();
    }
    out += word;
    column += length;
  }
  return out + "\n";
}

std::string aligned(Block::Rows rows) {
  std::vector<size_t> widths(rows[0].size());
  for (std::vector<std::string>& row : rows)
    for (size_t i = 0; i < row.size(); ++i) {
      std::erase(row[i], '`');
      row[i] = printable(row[i]);
      widths[i] = std::max(widths[i], displayWidth(row[i]));
    }
  std::string out;
  for (const std::vector<std::string>& row : rows) {
    std::string line;
    for (size_t i = 0; i < row.size(); ++i)
      line += concat(row[i], std::string(widths[i] - displayWidth(row[i]) + 2, ' '));
    out += concat("  ", trim(line), "\n");
  }
  return out;
}

} // namespace

std::string asText(const std::vector<Block>& blocks, Painter paint) {
  std::string out;
  using Kind = Block::Kind;
  Kind previous = Kind::Heading;
  for (const Block& block : blocks) {
    if (block.kind == Kind::Heading) {
      const std::string title = printable(block.text);
      out += concat(out.empty() ? "" : "\n", paint(Style::Bold, title), "\n");
      if (block.depth < 2)
        out += std::string(displayWidth(title), block.depth == 0 ? '=' : '-') + "\n";
    } else if (block.kind == Kind::Paragraph) {
      out += concat(previous == Kind::Heading ? "" : "\n", wrapped("  ", block.text));
    } else if (block.kind == Kind::Item) {
      out += wrapped(std::string(2 * block.depth + 2, ' ') + "- ", block.text);
    } else {
      out += concat(previous == Kind::Heading ? "" : "\n", aligned(block.rows));
    }
    previous = block.kind;
  }
  return out;
}

} // namespace durable::output
