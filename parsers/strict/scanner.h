#pragma once

#include "parsers/source_file.h"

namespace durable::syntax {

struct Token {
  /// A keyword is a name. `End` also follows a failure, so that every loop stops.
  enum class Kind : uint8_t { End, Name, Number, String, Punctuator, Invalid };

  std::string_view text;
  uint32_t begin = 0;
  Kind kind = Kind::End;
  bool startsLine = false;

  uint32_t end() const { return begin + static_cast<uint32_t>(text.size()); }
  bool isName() const { return kind == Kind::Name; }
};

/// Cuts a script into tokens, one at a time. What `/`, `>` and a backtick begin depends on the grammar, so
/// each comes as a short token, and the parser asks for the rest.
class Scanner {
public:
  explicit Scanner(std::string_view text);

  struct State {
    Token token;
    uint32_t previousEnd = 0;
    size_t comments = 0;
    bool hasFailed = false;
  };
  State save() const { return {token_, previousEnd_, comments_.size(), hasFailed_}; }
  void restore(const State& state);

  const Token& token() const { return token_; }
  uint32_t previousEnd() const { return previousEnd_; }
  bool hasFailed() const { return hasFailed_; }
  std::vector<Span> takeComments() { return std::move(comments_); }

  void advance() { continueAt(token_.end()); }
  Token peek();
  void fail();

  /// Makes the `>` here into the whole of `>=`, `>>` or the like.
  void widenAngle();
  /// Passes the regular expression that starts here.
  void skipRegex();
  /// Passes the backtick or `}` here, and the text after it. True if that ends in `${`.
  bool skipTemplateText();
  /// Goes from the end of the previous token to the next `<` or brace.
  void skipJsxText();
  /// Passes the quoted attribute value here, which has no escapes and may span lines.
  void skipJsxString();

private:
  char at(size_t offset) const { return offset < text_.size() ? text_[offset] : '\0'; }
  void continueAt(size_t offset);
  size_t skipSpaceAndComments(size_t offset);
  size_t endOfLine(size_t offset) const;
  size_t endOfNumber(size_t offset) const;
  size_t endOfString(size_t offset) const;
  size_t lengthOfPunctuator(size_t offset) const;

  std::string_view text_;
  Token token_;
  uint32_t previousEnd_ = 0;
  bool hasFailed_ = false;
  std::vector<Span> comments_;
  /// Bytes passed again after going back. Nested guesses could make this exponential.
  size_t rescanned_ = 0;
};

} // namespace durable::syntax
