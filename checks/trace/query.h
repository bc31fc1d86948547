#pragma once

#include "checks/trace/term.h"

#include <cmath>

/// What the trace keeps of SQL: its text, how that was put together, and how long the lists in it can be.
namespace durable {

class Values;

/// How long a list can be.
struct Extent {
  /// Infinite if nothing in view bounds it, and NaN if something does by an amount that is not known.
  double most = INFINITY;
  /// It always has that many.
  bool isExact = false;
  /// The origins of what decides its length.
  Origins from;
  /// The elements of a literal list of strings.
  std::span<const Value> items;
};
Extent extentOf(Values& values, const Value& list);
const Extent* exactExtent(Arena& arena, std::span<const Value> items);
/// Whether the argument is `...list`, and so stands for any number.
bool isSpread(const Value& argument);
/// Whether a key with these origins is new each time.
bool isFresh(Origins key);

/// Placeholders that are repeated for each element of a list.
struct PlaceholderList {
  Extent extent;
  size_t placeholdersEach;
};

/// How a string of SQL was put together.
struct Assembly {
  enum class Role : uint8_t { Text, BuilderExpression, ColumnDefinition, IndexDefinition };

  Role role = Role::Text;
  /// In the order of their `sql::andSoOn`.
  std::span<const PlaceholderList> lists;
  /// What a query builder binds.
  std::span<const Value> bindings;
  /// It is one combination of parts that vary, and the code may never make this one.
  bool isGuess = false;
};

/// The same text, marked as one that the code may never make, if it is SQL.
Value asGuess(Values& values, const Value& text);

/// One call that runs SQL.
struct SqlCall {
  enum class Form : uint8_t {
    Exec,
    /// A framework's tag, which binds each `${…}`.
    Tag,
    /// A tag of the project's own, which is taken to do the same.
    OwnTag,
    Builder,
    Migration,
  };

  Form form;
  Value text;
  std::span<const Value> bindings;
  /// A migration's name, and its time or number.
  std::string_view migration;
  double order = 0;
  /// A builder's clauses so far.
  std::span<Value> clauses;
  /// A builder's `sqliteTable`.
  Value table;
};

/// The SQL of one step.
struct Query {
  const SqlCall* call;
  /// Which of the call's texts it is from. Null if none is known.
  const Atom* script;
  /// One statement, or a whole migration.
  std::string_view text;
};

/// The member of a builder's table that holds the statements which would create it.
constexpr std::string_view definitionOfTable = "#definition";

} // namespace durable
