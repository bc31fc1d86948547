#pragma once

#include "checks/run/analysis.h"
#include "tools/lib/output/terminal.h"

namespace durable::output {

/// A piece of a report, as both the terminal and Markdown show it. Text from the repository is `ticked`,
/// and never starts a block.
struct Block {
  enum class Kind : uint8_t { Heading, Paragraph, Item, Table, Diagram };
  /// The first is the heading.
  using Rows = std::vector<std::vector<std::string>>;

  Kind kind;
  std::string text;
  /// Of a heading or an item, from 0.
  size_t depth = 0;
  Rows rows;
};

/// A report, as it is written.
struct Page {
  const Analysis& analysis;
  std::vector<Block> blocks;

  void heading(size_t depth, std::string text);
  void paragraph(std::string text);
  void item(std::string text, size_t depth = 0);
  void table(Block::Rows rows);

  std::string place(Location at) const;
  /// The first few, and a count of the rest.
  std::string places(const std::vector<Location>& all, size_t most = 3) const;
};

std::string tickedList(std::vector<std::string> names);

std::string asText(const std::vector<Block>& blocks, Painter paint);
std::string asMarkdown(const std::vector<Block>& blocks);

} // namespace durable::output
