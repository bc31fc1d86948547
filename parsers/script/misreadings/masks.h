#pragma once

#include "parsers/syntax/tree.h"

/// Corrections for valid code that tree-sitter's grammars misread or refuse. A mask rewrites such code into
/// code of the same length and run-time meaning that they read correctly. Lowering takes names, operators and
/// strings from the original text, so a mask that stays inside a string or a comment does no harm.
///
/// Operators that the grammars group wrongly are put right after parsing, in grouping.cpp.
namespace durable::syntax {

/// For code that would parse without an error, but as something else.
void maskMisread(std::string& text, Grammar grammar);

/// For code that would be a syntax error. These masks are too broad to apply to a script that parses.
void maskRefused(std::string& text, Grammar grammar);

/// `() => {}` and `export default class {}` end their statement, but the grammars let a `(` or `[` on the
/// next line continue it. Only the tree shows where they end. Returns whether the text changed.
bool maskJoinedStatements(std::string& text, const Tree& tree);

} // namespace durable::syntax
