#pragma once

#include "checks/facts/durable_class.h"
#include "checks/trace/query.h"
#include "parsers/sql/statements.h"

namespace durable::storage {

/// One statement of a class, as plain data.
struct Sql {
  /// As SQLite can take it: a list of placeholders has one item, and an unknown number is 1. Empty if
  /// nothing of it is known.
  std::string text;
  /// Where the text is handed over: `exec`, or the call of a wrapper around that.
  Location at;
  sql::Verb verb = sql::Verb::Unknown;
  /// The table that it changes, or first reads, or that a change of schema is about. In lower case.
  std::string table;
  SqlCall::Form form = SqlCall::Form::Exec;
  /// Part of the text is not known.
  bool hasHoles = false;
  /// It is one of several texts that could be put together, and may never be run.
  bool isGuess = false;
  bool runsAtStartUp = false;
  /// On the first way to it, a condition decides whether it runs; or its error is caught.
  bool isConditional = false;
  bool isCaught = false;
  /// For `Form::Migration`: Drizzle's tag and `when`, or the `idMonotonicInc` of durable-utils as both.
  std::string migration;
  double order = 0;

  bool isInView() const { return !hasHoles && !isGuess; }
  bool changesSchema() const { return verb == sql::Verb::Schema; }
};

/// The same, with its place in the trace.
struct Statement : Sql {
  /// One for each trace of its function. The first is the end of `way`.
  std::vector<const Step*> steps;
  /// The first way to it: from start-up, if there is one.
  Occurrence way;

  const Step& step() const { return *steps.front(); }
  const Query& query() const { return *step().query; }
};

/// A class with more is not put through SQLite.
constexpr size_t mostStatements = 5000;

/// Each statement once, in the order in which start-up runs them, and then the other entry points. It stops
/// one past `mostStatements`.
std::vector<Statement> statementsOf(const DurableClass& type);

} // namespace durable::storage
