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
  uint16_t parameters = 0;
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
    } else if (c == '\'' || c == '"' || c == '`' || c == '[') {
      const std::string_view quote = c == '[' ? "]" : text.substr(at, 1);
      end = until(quote, at + 1) + 1;
      // A doubled quote stands for itself.
      while (end < text.size() && text[end] == quote[0])
        end = until(quote, end + 1) + 1;
      const llvm::StringRef inside = text.substr(at + 1, end - at - 2);
      tokens.push_back({c == '\'' ? inside.str() : inside.lower(), c == '\'', depth});
    } else if (!llvm::isSpace(c)) {
      while ((isNameCharacter(c) || c == '?') && end < text.size() && isNameCharacter(text[end]))
        ++end;
      depth -= c == ')' ? 1 : 0;
      const llvm::StringRef word = text.substr(at, end - at);
      // As in SQLite, a bare `?` takes the number after the highest so far.
      uint16_t number = 0;
      if (c == '?' && word.drop_front().getAsInteger(10, number))
        number = parameters + 1;
      parameters = std::max(parameters, number);
      tokens.push_back({word.lower(), false, depth, number - 1});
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
  if (expression.size() == 1) {
    assignment.parameter = expression[0].parameter;
    assignment.isString = expression[0].isString;
  }
  return assignment;
}

/// An object has one database, so `main.jobs` is `jobs`.
Tokens withoutSchema(Tokens tokens) {
  return tokens.size() > 2 && tokens[1].text == "." ? tokens.subspan(2) : tokens;
}

std::string tableAt(Tokens qualified) {
  const Tokens tokens = withoutSchema(qualified);
  if (tokens.empty() || !isNameCharacter(tokens[0].text[0]) || tokens[0].text.starts_with("sqlite_") ||
      tokens[0].text.starts_with("pragma_"))
    return "";
  return tokens[0].text;
}

void readInsert(Tokens tokens, Statement& statement) {
  const Tokens target = withoutSchema(after(tokens, {"into"}));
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

/// `<>` and `->` do not count.
bool comparesBySize(Tokens condition) {
  std::string text;
  for (const Token& token : condition)
    text += token.isString ? "'" : token.text;
  for (size_t at = text.find_first_of("<>"); at != std::string::npos; at = text.find_first_of("<>", at + 1))
    if (text[at + 1] != '>' && (at == 0 || !contains("<>-", text.substr(at - 1, 1))))
      return true;
  return false;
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
    statement.failsIfRepeated = after(rest, {"if"}).empty();
  }
  statement.overwrites = !after(tokens, {"update", "replace"}).empty();
  const Tokens condition = after(rest, {"where"});
  statement.hasWhere = !condition.empty();
  statement.hasLimit = !after(rest, {"limit"}).empty();
  statement.comparesBySize = comparesBySize(condition);
  for (const Token& token : condition)
    if (!token.isString && !token.text.empty() && isNameCharacter(token.text[0]))
      statement.conditionNames.push_back(token.text);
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
