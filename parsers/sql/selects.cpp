#include "parsers/sql/selects.h"

#include <algorithm>

namespace durable::sql {
namespace {

/// The number of tokens that spell a column at the start.
size_t columnLength(Tokens tokens) {
  if (tokens.empty() || !tokens[0].isName() ||
      tokens[0].isAny({"not", "null", "exists", "case", "true", "false"}))
    return 0;
  const size_t length = tokens.size() > 2 && tokens[1].is(".") && tokens[2].isName() ? 3 : 1;
  return length < tokens.size() && tokens[length].is("(") ? 0 : length;
}

Test testOf(Tokens tokens) {
  const auto isComparison = [&](const Token& it) {
    return it.depth == tokens[0].depth && it.isAny({"=", "<", ">", "!", "is", "in", "between", "not"});
  };
  const auto first = std::ranges::find_if(tokens, isComparison);
  const auto last = std::find_if_not(first, tokens.end(), isComparison);
  std::string operation;
  for (const Token& token : Tokens(first, last))
    operation += token.text;
  Tokens column(tokens.begin(), first);
  Tokens operand(last, tokens.end());
  if (columnLength(column) != column.size())
    std::swap(column, operand);
  const bool isEqual = operation == "=" || operation == "==" || operation == "is" || operation == "in";
  const bool isRange = operation == "<" || operation == "<=" || operation == ">" || operation == ">=" ||
                       operation == "between";
  if (column.empty() || columnLength(column) != column.size() || (!isEqual && !isRange) ||
      splitAt(tokens, "or").size() > 1)
    return {.operand = tokens};
  return {isEqual ? Test::Form::Equal : Test::Form::Range, column.size() > 1 ? column[0].text : "",
          column.back().text, operand};
}

void addTests(Tokens condition, std::vector<Test>& tests, int levelsLeft = 8) {
  const auto isAlwaysTrue = [](const Token& it) { return it.text == "1" || it.isAny({"=", "true"}); };
  if (std::ranges::all_of(condition, isAlwaysTrue))
    return;
  const bool isWrapped = condition.size() > 2 && condition[0].is("(") &&
                         std::ranges::count(condition, condition[0].depth, &Token::depth) == 2 &&
                         condition.back().is(")");
  const std::vector<Tokens> parts =
      splitAt(condition, "or").size() > 1 ? std::vector{condition} : splitAt(condition, "and");
  if (isWrapped && levelsLeft > 0)
    addTests(condition.subspan(1, condition.size() - 2), tests, levelsLeft - 1);
  else if (parts.size() == 1 || levelsLeft == 0)
    tests.push_back(testOf(condition));
  else
    for (const Tokens part : parts)
      addTests(part, tests, levelsLeft - 1);
}

std::vector<Source> sourcesIn(Tokens from) {
  std::vector<Source> sources;
  for (size_t i = 0; i < from.size(); ++i) {
    const bool begins = i == 0 || (from[i].depth == from[0].depth && from[i - 1].isAny({",", "join"}));
    if (!begins || !from[i].isName())
      continue;
    Tokens rest = from.subspan(i + (i + 2 < from.size() && from[i + 1].is(".") ? 2 : 0));
    Source& source = sources.emplace_back(Source{rest[0].text, rest[0].text});
    rest = rest.subspan(rest.size() > 1 && rest[1].is("as") ? 2 : 1);
    if (!rest.empty() && rest[0].isName() &&
        !rest[0].isAny(
            {"join", "left", "right", "full", "inner", "cross", "natural", "on", "using", "indexed", "not"}))
      source.alias = rest[0].text;
  }
  return sources;
}

Select::Position positionOf(Tokens tokens, size_t start) {
  using enum Select::Position;
  size_t opening = start;
  while (opening > 0 && tokens[opening].depth >= tokens[start].depth)
    --opening;
  if (tokens[start].depth <= 0 || opening == 0)
    return Outermost;
  const Token& before = tokens[opening - 1];
  return before.is("exists")                                    ? InExists
         : before.isAny({"from", "join", "as", "materialized"}) ? AsTable
                                                                : AsValue;
}

Select selectAt(Tokens tokens, size_t start) {
  Select select{.position = positionOf(tokens, start)};
  select.isCompound = start > 0 && tokens[start - 1].isAny({"union", "all", "except", "intersect"});
  const int depth = tokens[start].depth;
  Tokens condition;
  Tokens ignored;
  Tokens* clause = tokens[start].is("update") ? &select.from : &select.results;
  for (size_t i = start + 1; i < tokens.size() && tokens[i].depth >= depth; ++i) {
    const Token& token = tokens[i];
    const bool isOwn = token.depth == depth;
    select.isCompound |= isOwn && token.isAny({"union", "except", "intersect"});
    if (isOwn && (token.isAny({"union", "except", "intersect", "returning", "select"}) ||
                  (token.is("on") && i + 1 < tokens.size() && tokens[i + 1].is("conflict"))))
      break;
    if (isOwn && token.isAny({"from", "where", "group", "order", "limit", "set", "having", "window"}))
      clause = token.is("from") && select.from.empty() ? &select.from
               : token.is("where")                     ? &condition
               : token.is("group")                     ? &select.groupBy
               : token.is("order")                     ? &select.orderBy
               : token.is("limit")                     ? &select.limit
                                                       : &ignored;
    else if (!clause->empty() || !token.is("by"))
      *clause =
          clause->empty() || clause == &ignored ? tokens.subspan(i, 1) : Tokens(clause->data(), &token + 1);
  }
  select.sources =
      sourcesIn(select.from.size() > 2 && select.from[0].is("or") ? select.from.subspan(2) : select.from);
  addTests(condition, select.tests);
  return select;
}

} // namespace

bool Test::isBound() const {
  return std::ranges::count(operand, Token::Kind::Parameter, &Token::kind) > 0;
}

bool Select::isAggregate() const {
  int nestedFrom = 0;
  for (size_t i = 0; i + 1 < results.size() && groupBy.empty(); ++i) {
    if (results[i].depth < nestedFrom)
      nestedFrom = 0;
    if (results[i].is("select") && nestedFrom == 0)
      nestedFrom = results[i].depth;
    if (nestedFrom == 0 && results[i + 1].is("(") &&
        results[i].isAny({"count", "sum", "total", "avg", "min", "max", "group_concat", "string_agg",
                          "json_group_array", "json_group_object", "jsonb_group_array",
                          "jsonb_group_object"}))
      return true;
  }
  return false;
}

std::vector<Select> selectsIn(Tokens tokens) {
  constexpr size_t mostSelects = 100;
  std::vector<Select> selects;
  for (size_t i = 0; i < tokens.size() && selects.size() < mostSelects; ++i)
    if (tokens[i].is("select") ||
        (tokens[i].isAny({"update", "delete"}) && (i == 0 || tokens[i - 1].is(")"))))
      selects.push_back(selectAt(tokens, i));
  return selects;
}

std::vector<Tokens> splitAt(Tokens tokens, std::string_view separator) {
  std::vector<Tokens> pieces;
  size_t begin = 0;
  bool isInBetween = false;
  for (size_t i = 0; i < tokens.size(); ++i) {
    if (tokens[i].depth != tokens[0].depth)
      continue;
    if (tokens[i].is(separator) && !(isInBetween && separator == "and")) {
      pieces.push_back(tokens.subspan(begin, i - begin));
      begin = i + 1;
    }
    isInBetween = tokens[i].is("between") || (isInBetween && !tokens[i].is("and"));
  }
  if (begin < tokens.size())
    pieces.push_back(tokens.subspan(begin));
  return pieces;
}

std::string columnIn(Tokens tokens) {
  if (!tokens.empty() && tokens.back().isAny({"asc", "desc"}))
    tokens = tokens.first(tokens.size() - 1);
  return !tokens.empty() && columnLength(tokens) == tokens.size() ? tokens.back().text : "";
}

} // namespace durable::sql
