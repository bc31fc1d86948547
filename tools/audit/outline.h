#pragma once

#include "tools/audit/audit.h"

namespace durable::audit {

/// A piece of the report, as both the terminal and Markdown show it. Text from the repository is `ticked`,
/// never starts a block, and is in no table.
struct Block {
  enum class Kind : uint8_t { Heading, Paragraph, Item, Table, Diagram };

  Kind kind;
  std::string text;
  /// Of a heading or an item, from 0.
  size_t depth = 0;
  /// The first is the heading.
  std::vector<std::vector<std::string>> rows;
};

std::vector<Block> outlineOf(const Audit& audit, bool withGraphs);

} // namespace durable::audit
