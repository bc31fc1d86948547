#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

/// What a statement does to which table, as far as its tokens say. The tracer needs that before there is a
/// schema to prepare it against.
namespace durable::sql {

enum class Verb : uint8_t { Unknown, Select, Insert, Update, Delete, Schema };

/// A column and the expression that an INSERT or UPDATE gives it.
struct Assignment {
  std::string column;
  /// In lower case, without spaces.
  std::string expression;
  /// Which bound parameter the expression is, or -1.
  int parameter = -1;
  /// It is one string, whose contents `expression` holds as they are.
  bool isString = false;
};

struct Column {
  std::string name;
  /// It is unique by itself, and not only together with others.
  bool isUnique = false;
};

struct Statement {
  /// Part of the text that was parsed.
  std::string_view text;
  Verb verb = Verb::Unknown;
  /// In lower case. Empty if it is not spelled out, or is one of SQLite's own.
  std::string table;
  std::vector<Assignment> assignments;
  /// The contents of its string literals.
  std::vector<std::string> strings;
  /// `OR IGNORE`, `OR REPLACE`, `REPLACE INTO` or `ON CONFLICT`.
  bool handlesConflict = false;
  /// An `UPDATE`, a `REPLACE`, or an `INSERT` that may turn into one.
  bool overwrites = false;
  /// `INSERT ... SELECT`: what it adds depends on what is stored.
  bool copiesRows = false;
  bool hasWhere = false;
  bool hasLimit = false;
  /// Its `WHERE` has a `<` or a `>`.
  bool comparesBySize = false;
  /// The names in its `WHERE`, keywords included.
  std::vector<std::string> conditionNames;
  /// The literals that its `WHERE` demands of columns, as in `sent = 0 AND …`.
  std::vector<Assignment> equalities;
  /// What a `CREATE TABLE` makes.
  std::string createdTable;
  std::vector<Column> columns;
  /// An `ALTER`, or a `CREATE` or `DROP` with no `IF`.
  bool failsIfRepeated = false;
};

std::vector<Statement> parse(std::string_view text);

} // namespace durable::sql
