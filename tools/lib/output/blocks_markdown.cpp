#include "parsers/text.h"
#include "tools/lib/output/blocks.h"
#include "tools/lib/output/markdown.h"

#include <llvm/ADT/StringExtras.h>

namespace durable::output {
namespace {

std::string tableOf(Block::Rows rows) {
  for (std::vector<std::string>& row : rows)
    for (std::string& cell : row) {
      // A bar ends the cell even inside code, and renderers disagree on how to escape it.
      std::ranges::replace(cell, '|', '?');
      cell = contains(cell, "`") ? markdown::prose(cell) : cell;
    }
  rows.insert(rows.begin() + 1, std::vector<std::string>(rows[0].size(), "---"));
  std::string out;
  for (const std::vector<std::string>& row : rows)
    out += concat("| ", llvm::join(row, " | "), " |\n");
  return out;
}

std::string rendered(const Block& block) {
  switch (block.kind) {
  case Block::Kind::Heading:
    return concat(std::string(block.depth + 1, '#'), " ", markdown::prose(block.text), "\n");
  case Block::Kind::Item:
    return concat(std::string(2 * block.depth, ' '), "- ", markdown::prose(block.text), "\n");
  case Block::Kind::Table: return tableOf(block.rows);
  case Block::Kind::Diagram: return markdown::fenced("mermaid", block.text);
  default: return markdown::prose(block.text) + "\n";
  }
}

} // namespace

std::string asMarkdown(const std::vector<Block>& blocks) {
  std::string out;
  Block::Kind previous = Block::Kind::Heading;
  for (const Block& block : blocks) {
    const bool continuesList = previous == Block::Kind::Item && block.kind == Block::Kind::Item;
    out += concat(out.empty() || continuesList ? "" : "\n", rendered(block));
    previous = block.kind;
  }
  return out;
}

} // namespace durable::output
