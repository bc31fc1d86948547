#include "checks/storage/dialect.h"

#include "checks/platform/sqlite.h"
#include "parsers/text.h"

#include <llvm/ADT/StringRef.h>

namespace durable::storage {
namespace {

using sql::Token;

Verdict forbidden(std::string_view what, std::string remedy = "") {
  return {.kind = Verdict::Kind::Refused,
          .message = concat("the runtime forbids ", what),
          .remedy = std::move(remedy)};
}

std::optional<Verdict> refusalOfPragma(sql::Tokens tokens) {
  const sql::Tokens rest = tokens.subspan(tokens.size() > 3 && tokens[2].is(".") ? 3 : 1);
  if (rest.empty() || !rest[0].isName() || sqlite::allowsPragma(rest[0].text, rest.size() > 1))
    return std::nullopt;
  return forbidden(ticked("PRAGMA " + rest[0].text),
                   rest[0].text == "user_version"
                       ? "keep the schema's version in a table or under a storage key"
                       : "remove it; the runtime manages the database itself");
}

std::optional<Verdict> refusalOfCreate(sql::Tokens tokens) {
  if (tokens[1].isAny({"temp", "temporary"}))
    return forbidden("temporary tables, views and triggers", "use an ordinary one, and drop it afterwards");
  const auto module = std::ranges::find_if(tokens, [](const Token& it) { return it.is("using"); });
  if (tokens[1].is("virtual") && tokens.end() - module > 1 && module[1].isName() &&
      !sqlite::allowsVirtualTable(module[1].text))
    return forbidden(concat("virtual tables of ", ticked(module[1].text)),
                     "only `fts5` and `rtree` are there");
  const auto name = std::ranges::find_if(tokens, [](const Token& it) {
    return !it.isAny({"create", "unique", "virtual", "table", "index", "trigger", "if", "not", "exists"});
  });
  if (name != tokens.end() && sqlite::isReservedName(name->text))
    return forbidden("names that begin with `_cf_`", "choose another name");
  return std::nullopt;
}

/// Where the `ORDER BY` of an aggregate's arguments ends, if the token begins one.
std::optional<size_t> endOfAggregateOrder(sql::Tokens tokens, size_t order, size_t opening) {
  if (!tokens[order].is("order") || opening == 0 || tokens[opening - 1].kind != Token::Kind::Word ||
      tokens[opening - 1].isAny({"over", "as"}) || tokens[opening + 1].isAny({"select", "with", "values"}))
    return std::nullopt;
  size_t end = order;
  while (end < tokens.size() && tokens[end].depth >= tokens[order].depth)
    ++end;
  return end;
}

bool isUpdateOrDelete(sql::Tokens tokens) {
  const auto verb = std::ranges::find_if(tokens, [](const Token& it) {
    return it.depth == 0 && it.isAny({"select", "insert", "create", "update", "delete"});
  });
  return verb != tokens.end() && verb->isAny({"update", "delete"});
}

} // namespace

std::string inOlderDialect(std::string_view statement, sql::Tokens tokens) {
  std::string text;
  size_t copied = 0;
  std::vector<size_t> openings;
  const auto replace = [&](const Token& first, const Token& last, std::string_view with) {
    text.append(statement.substr(copied, first.begin - copied)).append(with);
    copied = last.end;
  };
  for (size_t i = 0; i < tokens.size(); ++i) {
    const Token& token = tokens[i];
    if (token.is("(")) {
      openings.push_back(i);
    } else if (token.is(")") && !openings.empty()) {
      openings.pop_back();
    } else if (token.kind == Token::Kind::Number && contains(token.text, "_") && !token.text.ends_with('_')) {
      std::string digits = token.text;
      std::erase(digits, '_');
      replace(token, token, digits);
    } else if (token.depth == 0 && token.isAny({"order", "limit"}) && isUpdateOrDelete(tokens)) {
      // Few builds take these clauses here.
      replace(token, tokens.back(), "");
      break;
    } else if (token.isAny({"jsonb_each", "jsonb_tree"})) {
      replace(token, token, concat("json", token.text.substr(token.text.find('_'))));
    } else if (const auto end =
                   openings.empty() ? std::nullopt : endOfAggregateOrder(tokens, i, openings.back())) {
      replace(token, tokens[*end - 1], "");
      i = *end - 1;
    }
  }
  return text.append(statement.substr(copied));
}

std::optional<Verdict> refusalOf(std::string_view statement, sql::Tokens tokens) {
  if (tokens.empty())
    return std::nullopt;
  const Token& verb = tokens[0];
  if (statement.size() > sqlite::mostStatementBytes)
    return forbidden("a statement of over 100,000 bytes", "split it, or bind the data");
  if (verb.isAny({"begin", "commit", "end", "rollback", "savepoint", "release"}))
    return forbidden("transaction statements", "put the work in `ctx.storage.transactionSync(() => { … })`");
  if (verb.isAny({"vacuum", "attach", "detach"}))
    return forbidden(ticked(llvm::StringRef(verb.text).upper()),
                     "remove it; the runtime manages the database itself");
  if (verb.is("pragma"))
    return refusalOfPragma(tokens);

  if (verb.is("alter") && tokens.size() > 4 &&
      ((tokens[3].is("add") && tokens[4].isAny({"constraint", "check"})) || tokens[3].is("alter")))
    return forbidden("changes to a column's type or constraints", "make a new table, and copy the rows");
  return verb.is("create") && tokens.size() > 1 ? refusalOfCreate(tokens) : std::nullopt;
}

Verdict verdictOf(std::string message, sql::Tokens tokens) {
  using enum Verdict::Kind;
  const auto says = [&](std::initializer_list<std::string_view> phrases) {
    return std::ranges::any_of(phrases, [&](std::string_view it) { return contains(message, it); });
  };
  const auto nameAfter = [&](std::string_view phrase) {
    const llvm::StringRef rest = llvm::StringRef(message).split(phrase).second.split(" - ").first;
    return rest.substr(rest.rfind('.') + 1).trim('"').lower();
  };
  Verdict verdict{Undecided};
  // Newer versions take an expression in `RAISE`, more options for a virtual table. A hole, or an
  // escape that was not read, is no token.
  if (sql::mentions(tokens, "raise") || sql::mentions(tokens, "virtual") ||
      says({"error in ", std::string_view(&sql::hole, 1), R"(token: "\")"}))
    verdict.kind = Undecided;
  else if (says({"no such table: "}))
    verdict = {.kind = NoSuchTable, .name = nameAfter("no such table: ")};
  else if (says({"no such column: ", " has no column named "}))
    verdict = {.kind = NoSuchColumn,
               .name = nameAfter(says({"no such column: "}) ? "no such column: " : " named ")};
  else if ((says({"duplicate column name"}) && tokens[0].is("create")) ||
           says({"syntax error",
                 "incomplete input",
                 "unrecognized token",
                 "no such function",
                 "wrong number of arguments",
                 " values for ",
                 "too many SQL variables",
                 "variable number must be",
                 "too many terms in compound",
                 "too many columns",
                 "misuse of aggregate",
                 "do not have the same number of result columns",
                 "all VALUES must have the same number",
                 "more than one primary key",
                 "AUTOINCREMENT is only allowed",
                 "AUTOINCREMENT not allowed",
                 "unknown datatype",
                 "missing datatype",
                 "PRIMARY KEY missing",
                 "is not constant",
                 "parameters are not allowed",
                 "parameters prohibited",
                 "Cannot add a UNIQUE",
                 "Cannot add a PRIMARY KEY",
                 "clause should come after",
                 "unknown table option"}))
    verdict.kind = Refused;
  else if (says({"duplicate column name", "already exists", "already another table", "values were supplied",
                 "ambiguous column name", "ON CONFLICT clause does not match", "Cannot add a ",
                 "constraint failed", "no such index", "foreign key mismatch", "cannot drop"}))
    verdict.kind = Conflict;
  // Newer versions word this at length.
  verdict.message = message.substr(0, message.find(" - should this be"));
  return verdict;
}

} // namespace durable::storage
