#pragma once

#include "checks/storage/database.h"
#include "checks/storage/statements.h"

namespace durable::storage {

/// A statement, and what SQLite says to it.
struct Judged : Statement, Prepared {
  /// SQLite had the whole text, and every table and column that it names.
  bool isPrepared() const {
    return verdict.isAccepted() || verdict.kind == Verdict::Kind::Refused ||
           verdict.kind == Verdict::Kind::Conflict;
  }
};

/// A class's schema as SQLite builds it, and its statements as SQLite prepares them there.
class Model {
public:
  explicit Model(const DurableClass& type);
  static const Model& of(const DurableClass& type);

  /// A change of schema is judged where it comes; the rest on the finished schema.
  const std::vector<Judged>& statements() const { return statements_; }
  const std::vector<Table>& tables() const { return tables_; }
  const Table* table(std::string_view name) const;
  const DurableClass& type() const { return type_; }
  /// Null if the class has no SQL.
  Database* database() const { return database_.get(); }

  /// Whether every change to the table's schema is in view and was followed. An empty name asks that of the
  /// set of tables.
  bool knowsSchemaOf(std::string_view table) const;
  /// Whether the statement's missing table or column is in no schema that the class can have.
  bool isCertainlyMissing(const Judged& statement) const;
  /// Whether each table that the statement names has one definition, which is in view.
  bool isSchemaCertainFor(const Judged& statement) const;
  /// A statement of which too little is known to say what it does. Null if there is none.
  const Judged* unknownStatement() const { return unknown_; }
  /// The statement at which a limit was passed, if one was. Nothing is claimed then.
  const Judged* pastLimit() const { return pastLimit_; }
  std::string_view limitName() const {
    return database_ ? Database::limitName : "5,000 statements, or 1,000 in one list";
  }

private:
  void buildSchema();
  void addStandIns();
  bool seesAllSql() const;
  std::set<std::string> tablesIn(const Judged& statement) const;
  void prepare(Judged& statement);
  /// The changes of schema that the class's files spell out, and that the trace did not come to.
  const std::vector<std::string_view>& unseenChanges() const;

  const DurableClass& type_;
  std::unique_ptr<Database> database_;
  std::vector<Judged> statements_;
  std::vector<Table> tables_;
  /// The tables with a change that was not followed. An empty name may be any.
  std::set<std::string, std::less<>> doubtful_;
  /// A public method runs whatever it is given, which may create tables.
  bool takesCallersSql_ = false;
  const Judged* unknown_ = nullptr;
  const Judged* pastLimit_ = nullptr;
  mutable std::optional<std::vector<std::string_view>> unseenChanges_;
};

} // namespace durable::storage
