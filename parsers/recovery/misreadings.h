#pragma once

#include "parsers/syntax_tree.h"

namespace durable::syntax {

/// Rewrites valid code that the grammars misread into code of the same length and run-time meaning that
/// they read correctly. Lowering takes names and strings from the original text, so a rewrite that lands
/// inside a string or a comment does no harm.
///
/// Lowering puts right those that are left: `await f<{ a: T }>()` as a call of `await f`,
/// `await (a).b` as a call of a function named `await`, and `a as B.C.D` as a member access.
std::string maskMisreadings(std::string_view original, Grammar grammar);

/// Further rewrites, too broad to make unless the first parse failed.
void maskAfterErrors(std::string& text);

} // namespace durable::syntax
