#include "parsers/sql.h"

#include "parsers/text.h"

#include <llvm/ADT/StringExtras.h>
#include <span>

namespace durable::sql {
namespace {

struct Token {
  /// In lower case, except for a string.
  std::string text;
  bool isString = false;
  int depth = 0;
  int parameter = -1;
};
using Tokens = std::span<const Token>;

std::vector<Token> tokenize(std::string_view text) {
  std::vector<Token> tokens;
  int depth = 0;
  int parameters = 0;
  const auto until = [&](std::string_view end, size_t from) {
    return std::min(text.find(end, from), text.size());
  };
  for (size_t at = 0, end = 0; at < text.size(); at = end) {
    const char c = text[at];
    end = at + 1;
    if (text.substr(at, 2) == "--") {
      end = until("\n", at);
    } else if (text.substr(at, 2) == "/*") {
      end = until("*/", at) + 2;
    } else if (c == '\'' || c == '"' || c == '`') {
      end = until(text.substr(at, 1), at + 1) + 1;
      const llvm::StringRef inside = text.substr(at + 1, end - at - 2);
      tokens.push_back({c == '\'' ? inside.str() : inside.lower(), c == '\'', depth});
    } else if (!llvm::isSpace(c)) {
      while ((isNameCharacter(c) || c == '?') && end < text.size() && isNameCharacter(text[end]))
        ++end;
      depth -= c == ')' ? 1 : 0;
      tokens.push_back(
          {llvm::StringRef(text.substr(at, end - at)).lower(), false, depth, c == '?' ? parameters++ : -1});
      depth += c == '(' ? 1 : 0;
    }
  }
  return tokens;
}

/// What follows the first of the keywords at the statement's own level.
Tokens after(Tokens tokens, std::initializer_list<std::string_view> keywords) {
  for (size_t i = 0; i < tokens.size(); ++i)
    if (!tokens[i].isString && tokens[i].depth == 0 && isOneOf(tokens[i].text, keywords))
      return tokens.subspan(i + 1);
  return {};
}

/// The comma-separated items at `depth`, up to the end of that level or of the clause.
std::vector<Tokens> items(Tokens tokens, int depth) {
  std::vector<Tokens> found;
  size_t begin = 0;
  for (size_t i = 0; i <= tokens.size(); ++i) {
    const bool isBare = i < tokens.size() && !tokens[i].isString && tokens[i].depth == depth;
    const bool ends = i == tokens.size() || tokens[i].depth < depth ||
                      (isBare && isOneOf(tokens[i].text, {"where", "returning"}));
    if (ends || (isBare && tokens[i].text == ",")) {
      if (i > begin)
        found.push_back(tokens.subspan(begin, i - begin));
      begin = i + 1;
    }
    if (ends)
      break;
  }
  return found;
}

Assignment assignmentOf(const Token& column, Tokens expression) {
  Assignment assignment{column.text};
  for (const Token& token : expression)
    assignment.expression += token.text;
  if (expression.size() == 1)
    assignment.parameter = expression[0].parameter;
  return assignment;
}

std::string tableAt(Tokens tokens) {
  if (tokens.empty() || !isNameCharacter(tokens[0].text[0]) || tokens[0].text.starts_with("sqlite_") ||
      tokens[0].text.starts_with("pragma_"))
    return "";
  return tokens[0].text;
}

void readInsert(Tokens tokens, Statement& statement) {
  const Tokens target = after(tokens, {"into"});
  statement.table = tableAt(target);
  statement.handlesConflict = !after(tokens, {"ignore", "replace", "conflict"}).empty();
  statement.copiesRows = !after(target, {"select"}).empty();
  const Tokens row = after(target, {"values"});
  if (row.empty())
    return;
  const auto columns = target[1].text == "(" ? items(target.subspan(2), 1) : std::vector<Tokens>();
  const auto values = items(row.subspan(1), 1);
  for (size_t i = 0; i < values.size(); ++i)
    statement.assignments.push_back(assignmentOf(i < columns.size() ? columns[i][0] : Token(), values[i]));
}

Statement statementOf(Tokens tokens) {
  Statement statement;
  for (const Token& token : tokens)
    if (token.isString)
      statement.strings.push_back(token.text);
  const Tokens rest =
      after(tokens, {"select", "insert", "replace", "update", "delete", "create", "alter", "drop", "pragma"});
  if (rest.empty())
    return statement;
  const std::string& verb = (rest.data() - 1)->text;
  if (verb == "insert" || verb == "replace") {
    statement.verb = Verb::Insert;
    readInsert(tokens, statement);
  } else if (verb == "update") {
    statement.verb = Verb::Update;
    statement.table = tableAt(rest.size() > 2 && rest[0].text == "or" ? rest.subspan(2) : rest);
  } else if (isOneOf(verb, {"select", "delete", "pragma"})) {
    statement.verb = verb == "delete" ? Verb::Delete : Verb::Select;
    statement.table = tableAt(after(rest, {"from"}));
  } else {
    statement.verb = Verb::Schema;
  }
  for (const Tokens item : items(after(rest, {"set"}), 0))
    if (item.size() > 2)
      statement.assignments.push_back(assignmentOf(item[0], item.subspan(2)));
  return statement;
}

} // namespace

std::vector<Statement> parse(std::string_view text) {
  const std::vector<Token> tokens = tokenize(text);
  std::vector<Statement> statements;
  size_t begin = 0;
  bool inTrigger = false;
  for (size_t i = 0; i <= tokens.size(); ++i) {
    const std::string_view word =
        i < tokens.size() && !tokens[i].isString ? std::string_view(tokens[i].text) : "";
    if (word == "trigger" && tokens[begin].text == "create")
      inTrigger = true;
    if (word == "end" && i > 0 && tokens[i - 1].text == ";")
      inTrigger = false;
    if (i < tokens.size() && (word != ";" || inTrigger))
      continue;
    if (i > begin)
      statements.push_back(statementOf(Tokens(tokens).subspan(begin, i - begin)));
    begin = i + 1;
  }
  return statements;
}

} // namespace durable::sql
