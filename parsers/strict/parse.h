#pragma once

#include "parsers/syntax_tree.h"

namespace durable::syntax {

/// Reads a well-formed script many times faster than tree-sitter, into a tree of the same shape that has no
/// types and only the tokens that lowering reads. It does not recover: it gives nothing for a syntax error,
/// and for rarities such as `with` or a no-break space between tokens.
std::optional<Tree> parseStrictly(std::string_view text, Grammar grammar, size_t maxDepth);

} // namespace durable::syntax
