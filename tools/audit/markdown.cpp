#include "tools/lib/output/markdown.h"

#include "parsers/text.h"
#include "tools/audit/formats.h"
#include "tools/audit/outline.h"

#include <llvm/ADT/StringExtras.h>

namespace durable::audit {
namespace {

using Kind = Block::Kind;
using output::markdown::fenced;
using output::markdown::prose;

std::string tableOf(Block::Rows rows) {
  for (std::vector<std::string>& row : rows)
    for (std::string& cell : row) {
      // A bar ends the cell even inside code, and renderers disagree on how to escape it.
      std::ranges::replace(cell, '|', '?');
      cell = contains(cell, "`") ? prose(cell) : cell;
    }
  rows.insert(rows.begin() + 1, std::vector<std::string>(rows[0].size(), "---"));
  std::string out;
  for (const std::vector<std::string>& row : rows)
    out += concat("| ", llvm::join(row, " | "), " |\n");
  return out;
}

std::string rendered(const Block& block) {
  switch (block.kind) {
  case Kind::Heading: return concat(std::string(block.depth + 1, '#'), " ", prose(block.text), "\n");
  case Kind::Item: return concat(std::string(2 * block.depth, ' '), "- ", prose(block.text), "\n");
  case Kind::Table: return tableOf(block.rows);
  case Kind::Diagram: return fenced("mermaid", block.text);
  default: return prose(block.text) + "\n";
  }
}

} // namespace

std::string markdown(const Audit& audit) {
  std::string out;
  Kind previous = Kind::Heading;
  for (const Block& block : outlineOf(audit, true)) {
    const bool continuesList = previous == Kind::Item && block.kind == Kind::Item;
    out += concat(out.empty() || continuesList ? "" : "\n", rendered(block));
    previous = block.kind;
  }
  return out;
}

} // namespace durable::audit
