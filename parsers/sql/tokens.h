#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

/// SQL as tokens, which also serve for a text with holes. What a statement means is for SQLite to say.
namespace durable::sql {

/// Stands for a part of the text that is not known.
constexpr char hole = '\x01';
/// Follows an item that is repeated for each element of a list.
constexpr std::string_view andSoOn = "\x01\x02";

struct Token {
  enum class Kind : uint8_t { Word, QuotedName, String, Number, Parameter, Symbol, Hole, AndSoOn };

  Kind kind = Kind::Symbol;
  /// Without quotes, and in lower case except for a string.
  std::string text;
  /// How many parentheses enclose it.
  int depth = 0;
  /// Which binding a parameter takes, from 0.
  int parameter = -1;
  size_t begin = 0;
  size_t end = 0;

  /// It is that keyword or symbol.
  bool is(std::string_view wanted) const {
    return (kind == Kind::Word || kind == Kind::Symbol) && text == wanted;
  }
  bool isAny(std::initializer_list<std::string_view> wanted) const;
  bool isName() const { return kind == Kind::Word || kind == Kind::QuotedName; }
};
using Tokens = std::span<const Token>;

std::vector<Token> tokenize(std::string_view text);

/// The statements of a text, each without its `;` and the comments around it.
std::vector<std::string_view> statementsIn(std::string_view text);
/// Whether a text begins as a statement does. Quick enough to ask of every string.
bool looksLikeStatement(std::string_view text);
bool mentions(Tokens tokens, std::string_view name);
/// The name as SQL must spell it.
std::string quoted(std::string_view name);

} // namespace durable::sql
