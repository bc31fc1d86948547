#pragma once

#include "parsers/sql/tokens.h"

/// The clauses of a statement, which a query plan does not show.
namespace durable::sql {

/// One of the conditions that a `WHERE` joins with `AND`.
struct Test {
  enum class Form : uint8_t { Equal, Range, Other };

  Form form = Form::Other;
  /// Both are empty for `Other`.
  std::string qualifier;
  std::string column;
  /// What the column is compared with; for `Other`, the whole condition.
  Tokens operand;

  bool isBound() const;
};

struct Source {
  std::string table;
  /// The table's name, if it is given no other.
  std::string alias;
};

/// A `SELECT`, or the `UPDATE` or `DELETE` itself. It points into the tokens.
struct Select {
  enum class Position : uint8_t { Outermost, InExists, AsTable, AsValue };

  Position position = Position::Outermost;
  Tokens results;
  std::vector<Source> sources;
  Tokens from;
  std::vector<Test> tests;
  Tokens groupBy;
  Tokens orderBy;
  Tokens limit;
  bool isCompound = false;

  /// It gives one row for all that it reads.
  bool isAggregate() const;
};

/// In the order of the text.
std::vector<Select> selectsIn(Tokens tokens);
/// The pieces between the separators at the tokens' own level.
std::vector<Tokens> splitAt(Tokens tokens, std::string_view separator);
/// The name of `column` or `table.column`, with any `ASC` or `DESC`. Empty for anything else.
std::string columnIn(Tokens tokens);

} // namespace durable::sql
