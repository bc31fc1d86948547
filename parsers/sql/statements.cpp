#include "parsers/sql/statements.h"

#include "parsers/sql/tokens.h"
#include "parsers/text.h"

#include <llvm/ADT/StringExtras.h>

namespace durable::sql {
namespace {

/// What follows the first of the keywords at the statement's own level.
Tokens after(Tokens tokens, std::initializer_list<std::string_view> keywords) {
  for (size_t i = 0; i < tokens.size(); ++i)
    if (tokens[i].depth == 0 && tokens[i].isAny(keywords))
      return tokens.subspan(i + 1);
  return {};
}

/// The comma-separated items at `depth`, up to the end of that level or of the clause.
std::vector<Tokens> items(Tokens tokens, int depth) {
  std::vector<Tokens> found;
  size_t begin = 0;
  for (size_t i = 0; i <= tokens.size(); ++i) {
    const bool isBare = i < tokens.size() && tokens[i].depth == depth;
    const bool ends =
        i == tokens.size() || tokens[i].depth < depth || (isBare && tokens[i].isAny({"where", "returning"}));
    if (ends || (isBare && tokens[i].is(","))) {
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
    assignment.isString = expression[0].kind == Token::Kind::String;
  }
  return assignment;
}

/// An object has one database, so `main.jobs` is `jobs`.
Tokens withoutSchema(Tokens tokens) {
  return tokens.size() > 2 && tokens[1].text == "." ? tokens.subspan(2) : tokens;
}

std::string tableAt(Tokens qualified) {
  const Tokens tokens = withoutSchema(qualified);
  if (tokens.empty() || !tokens[0].isName() || tokens[0].text.starts_with("sqlite_") ||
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

void readCreation(Tokens tokens, Statement& statement) {
  const Tokens named = after(tokens, {"table"});
  const Tokens target = withoutSchema(named.size() > 3 && named[0].is("if") ? named.subspan(3) : named);
  if (target.size() < 2 || !target[1].is("("))
    return;
  statement.createdTable = tableAt(target);
  const auto makesUnique = [](const Token& it) { return it.isAny({"primary", "unique"}); };
  for (const Tokens item : items(target.subspan(2), 1))
    if (!item[0].isAny({"primary", "unique", "constraint", "check", "foreign"}))
      statement.columns.push_back({item[0].text, std::ranges::any_of(item, makesUnique)});
}

/// `<>` and `->` do not count.
bool comparesBySize(Tokens condition) {
  std::string text;
  for (const Token& token : condition)
    text += token.kind == Token::Kind::String ? "'" : token.text;
  for (size_t at = text.find_first_of("<>"); at != std::string::npos; at = text.find_first_of("<>", at + 1))
    if (text[at + 1] != '>' && (at == 0 || !contains("<>-", text.substr(at - 1, 1))))
      return true;
  return false;
}

std::vector<Assignment> equalitiesIn(Tokens condition) {
  std::vector<Assignment> found;
  if (!after(condition, {"or"}).empty())
    return found;
  for (size_t i = 0; i + 2 < condition.size(); ++i) {
    const Token& literal = condition[i + 2];
    if (condition[i].depth == 0 && (i == 0 || condition[i - 1].is("and")) && condition[i + 1].text == "=" &&
        literal.parameter < 0 &&
        (literal.kind == Token::Kind::String || llvm::all_of(literal.text, llvm::isDigit)) &&
        (i + 3 == condition.size() || condition[i + 3].isName()))
      found.push_back(assignmentOf(condition[i], condition.subspan(i + 2, 1)));
  }
  return found;
}

Statement statementOf(Tokens tokens) {
  Statement statement;
  for (const Token& token : tokens)
    if (token.kind == Token::Kind::String)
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
    if (verb == "create")
      readCreation(rest, statement);
    statement.failsIfRepeated = after(rest, {"if"}).empty();
  }
  statement.overwrites = !after(tokens, {"update", "replace"}).empty();
  const Tokens condition = after(rest, {"where"});
  statement.hasWhere = !condition.empty();
  statement.hasLimit = !after(rest, {"limit"}).empty();
  statement.comparesBySize = comparesBySize(condition);
  statement.equalities = equalitiesIn(condition);
  for (const Token& token : condition)
    if (token.isName())
      statement.conditionNames.push_back(token.text);
  for (const Tokens item : items(after(rest, {"set"}), 0))
    if (item.size() > 2)
      statement.assignments.push_back(assignmentOf(item[0], item.subspan(2)));
  return statement;
}

} // namespace

std::vector<Statement> parse(std::string_view text) {
  std::vector<Statement> statements;
  for (const std::string_view own : statementsIn(text)) {
    statements.push_back(statementOf(tokenize(own)));
    statements.back().text = own;
  }
  return statements;
}

} // namespace durable::sql
