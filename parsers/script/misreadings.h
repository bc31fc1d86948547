#pragma once

#include <string>
#include <string_view>

namespace durable::syntax {

/// Rewrites valid code that the grammars misread into code of the same length and run-time meaning that
/// they read correctly. Lowering takes names and strings from the original text, so a rewrite that lands
/// inside a string or a comment does no harm.
///
/// The one misreading left is `await f<T>()` as `(await f)<T>()`, which lowering turns round.
std::string maskMisreadings(std::string_view text, bool isTypeScript);

/// Further rewrites, too broad to make unless the first parse failed.
void maskAfterErrors(std::string& text);

} // namespace durable::syntax
