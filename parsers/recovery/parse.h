#pragma once

#include "parsers/syntax_tree.h"

namespace durable::syntax {

/// Reads any text with tree-sitter, which confines each error to a region.
Tree parseWithRecovery(std::string_view text, Grammar grammar, size_t maxDepth);

} // namespace durable::syntax
