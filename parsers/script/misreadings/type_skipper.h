#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

namespace durable::syntax {

/// Finds where a type ends, so that a mask can blank it. Types hold no regular expressions or JSX, so their
/// brackets can be matched without parsing. A `skip` gives false if the text is not what it expects.
///
/// It only moves forward, even on failure, which keeps a pass over a script linear.
class TypeSkipper {
public:
  explicit TypeSkipper(std::string_view text) : text_(text) {}

  /// False if it has already read past `at`.
  bool startAt(size_t at);
  /// The end of what was skipped.
  size_t end() const { return end_; }
  /// Those passed since the start. A line comment includes its line end.
  const std::vector<std::string_view>& comments() const { return comments_; }
  /// The start of the next token, after space and comments.
  size_t next();
  char peek();
  /// Whether a statement or a member may end here.
  bool isAtBoundary();

  bool skip(std::string_view token);
  /// The word, or nothing.
  std::string_view skipWord();
  /// From an opening bracket or quote to its partner.
  bool skipGroup();
  bool skipType();
  /// `<A, B>`, as opposed to two comparisons.
  bool skipTypeArguments();

private:
  bool isOnNewLine();
  bool skipOperand();
  bool skipString();
  bool isOpeningQuote();

  std::string_view text_;
  size_t end_ = 0;
  size_t furthest_ = 0;
  std::vector<std::string_view> comments_;
  bool hasSeenQuote_ = false;
};

} // namespace durable::syntax
