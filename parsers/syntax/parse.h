#pragma once

#include "parsers/syntax/tree.h"

namespace durable::syntax {

enum class OnError : uint8_t {
  /// Confine each error to a region, and go on.
  Recover,
  /// The tree is not wanted, so the parser may abandon it.
  Stop
};

/// Reads any text with tree-sitter.
Tree parse(std::string_view text, Grammar grammar, size_t maxDepth, OnError onError);

} // namespace durable::syntax
