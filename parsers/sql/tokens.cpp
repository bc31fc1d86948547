#include "parsers/sql/tokens.h"

#include "parsers/text.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringMap.h>

namespace durable::sql {
namespace {

bool continuesWord(char c) {
  return isNameCharacter(c) || !llvm::isASCII(c) || c == hole;
}

size_t endOf(std::string_view text, std::string_view closer, size_t from) {
  const size_t found = text.find(closer, from);
  return found == std::string_view::npos ? text.size() : found + closer.size();
}

size_t skipBlanks(std::string_view text, size_t at) {
  while (at < text.size()) {
    if (llvm::isSpace(text[at]))
      ++at;
    else if (text.substr(at, 2) == "--")
      at = endOf(text, "\n", at);
    else if (text.substr(at, 2) == "/*")
      at = endOf(text, "*/", at + 2);
    else
      break;
  }
  return at;
}

Token quotedAt(std::string_view text, size_t at) {
  const std::string_view quote = text[at] == '[' ? "]" : text.substr(at, 1);
  size_t end = endOf(text, quote, at + 1);
  // A doubled quote stands for itself.
  while (end < text.size() && text[end] == quote[0])
    end = endOf(text, quote, end + 1);
  const llvm::StringRef inside = text.substr(at + 1, std::max(end, at + 2) - at - 2);
  if (quote == "'")
    return {.kind = Token::Kind::String, .text = inside.str(), .begin = at, .end = end};
  return {.kind = inside.contains(hole) ? Token::Kind::Hole : Token::Kind::QuotedName,
          .text = inside.lower(),
          .begin = at,
          .end = end};
}

Token tokenAt(std::string_view text, size_t at) {
  using enum Token::Kind;
  const char first = text[at];
  if (contains("'\"`[", text.substr(at, 1)))
    return quotedAt(text, at);
  if (text.substr(at).starts_with(andSoOn))
    return {.kind = AndSoOn, .begin = at, .end = at + andSoOn.size()};
  const bool mayBeParameter = contains("?:@$", text.substr(at, 1));
  size_t end = at + 1;
  while ((continuesWord(first) || mayBeParameter) && end < text.size() &&
         (first == '?' ? llvm::isDigit(text[end]) : continuesWord(text[end])) &&
         !text.substr(end).starts_with(andSoOn))
    ++end;
  const llvm::StringRef word = text.substr(at, end - at);
  Token token{.text = word.lower(), .begin = at, .end = end};
  if (word.contains(hole))
    token.kind = Hole;
  else if (first == '?' || (mayBeParameter && word.size() > 1))
    token.kind = Parameter;
  else if (continuesWord(first))
    token.kind = llvm::isDigit(first) ? Number : Word;
  return token;
}

} // namespace

bool Token::isAny(std::initializer_list<std::string_view> wanted) const {
  return (kind == Kind::Word || kind == Kind::Symbol) && isOneOf(text, wanted);
}

std::vector<Token> tokenize(std::string_view text) {
  std::vector<Token> tokens;
  int depth = 0;
  int parameters = 0;
  llvm::StringMap<int> named;
  for (size_t at = skipBlanks(text, 0); at < text.size(); at = skipBlanks(text, tokens.back().end)) {
    Token& token = tokens.emplace_back(tokenAt(text, at));
    depth -= token.is(")") ? 1 : 0;
    token.depth = depth;
    depth += token.is("(") ? 1 : 0;
    if (token.kind != Token::Kind::Parameter)
      continue;
    // As in SQLite, a bare `?` or a new name takes the number after the highest so far.
    uint16_t number = 0;
    if (token.text[0] != '?')
      token.parameter = named.try_emplace(text.substr(at, token.end - at), parameters).first->second;
    else
      token.parameter =
          llvm::StringRef(token.text).drop_front().getAsInteger(10, number) ? parameters : number - 1;
    parameters = std::max(parameters, token.parameter + 1);
  }
  return tokens;
}

std::vector<std::string_view> statementsIn(std::string_view text) {
  const std::vector<Token> tokens = tokenize(text);
  std::vector<std::string_view> statements;
  size_t first = 0;
  bool inTrigger = false;
  for (size_t i = 0; i <= tokens.size(); ++i) {
    if (i < tokens.size()) {
      inTrigger |= tokens[i].is("trigger") && i <= first + 2 && tokens[first].is("create");
      inTrigger &= !(tokens[i].is("end") && i > 0 && tokens[i - 1].is(";"));
      if (!tokens[i].is(";") || inTrigger)
        continue;
    }
    if (i > first)
      statements.push_back(text.substr(tokens[first].begin, tokens[i - 1].end - tokens[first].begin));
    first = i + 1;
  }
  return statements;
}

bool looksLikeStatement(std::string_view text) {
  const llvm::StringRef rest = text.substr(skipBlanks(text, 0));
  const llvm::StringRef verb = rest.take_while(llvm::isAlpha);
  if (verb.size() == rest.size() || !llvm::isSpace(rest[verb.size()]))
    return false;
  if (isOneOf(verb, {"SELECT", "select", "INSERT", "REPLACE", "UPDATE", "WITH", "CREATE", "ALTER", "DROP",
                     "PRAGMA"}))
    return true;
  // The rest are words of prose too.
  const llvm::StringRef next = rest.drop_front(verb.size()).ltrim().take_while(llvm::isAlpha);
  if (verb == "update")
    return containsName(rest, "set");
  return isOneOf(verb, {"DELETE", "delete", "insert", "replace", "create", "alter", "drop"}) &&
         isOneOf(next.lower(),
                 {"from", "into", "or", "table", "index", "unique", "virtual", "view", "trigger"});
}

bool mentions(Tokens tokens, std::string_view name) {
  return std::ranges::any_of(tokens, [&](const Token& token) {
    return (token.isName() || token.kind == Token::Kind::String) &&
           llvm::StringRef(token.text).equals_insensitive(name);
  });
}

std::string quoted(std::string_view name) {
  std::string text = "\"";
  for (const char c : name)
    text.append(c == '"' ? 2 : 1, c);
  return text + '"';
}

} // namespace durable::sql
