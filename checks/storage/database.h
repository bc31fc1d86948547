#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace durable::storage {

/// What the runtime would say to a statement.
struct Verdict {
  enum class Kind : uint8_t {
    Accepted,
    /// Whatever the schema.
    Refused,
    NoSuchTable,
    NoSuchColumn,
    /// It does not fit the schema or the rows in another way, as when a column is added twice.
    Conflict,
    /// The runtime's newer SQLite may take it.
    Undecided,
    /// It took more steps or memory than it is given here.
    PastLimit,
  };

  Kind kind = Kind::Accepted;
  /// SQLite's own words, or what the runtime forbids.
  std::string message;
  /// The missing table or column, in lower case and unqualified.
  std::string name;
  /// What to write instead, where there is one answer.
  std::string remedy;

  bool isAccepted() const { return kind == Kind::Accepted; }
  /// The runtime throws, given this database.
  bool fails() const { return kind != Kind::Accepted && kind < Kind::Undecided; }
};

/// One line of `EXPLAIN QUERY PLAN`.
struct PlanLine {
  int id;
  int parent;
  std::string detail;
};

/// Names are in lower case. Triggers and foreign keys count.
struct Prepared {
  Verdict verdict;
  /// Pairs of a table and a column. The column is empty if only the rows are counted.
  std::set<std::pair<std::string, std::string>> reads;
  std::set<std::pair<std::string, std::string>> updates;
  std::set<std::string> inserts;
  std::set<std::string> deletes;
  std::vector<PlanLine> plan;
};

struct Index {
  std::string name;
  /// An expression is an empty name.
  std::vector<std::string> columns;
  bool isUnique = false;
  bool isPartial = false;
};

/// Names are in lower case.
struct Table {
  std::string name;
  std::vector<std::string> columns;
  /// The `INTEGER PRIMARY KEY`, if there is one.
  std::string rowid;
  std::vector<Index> indexes;
  /// The table that each foreign key's column refers to.
  std::map<std::string, std::string> references;
  bool isVirtual = false;

  bool has(std::string_view column) const;
};

/// The name, in quotes if it needs them.
std::string spelledInSql(std::string_view name);

/// An empty database in memory that refuses what the runtime refuses. The SQL is untrusted: it reaches no
/// file and no extension, and its steps and memory are counted. One thread at a time may use it.
class Database {
public:
  Database();
  ~Database();
  Database(Database&&) noexcept;
  Database& operator=(Database&&) noexcept;

  /// Runs the statements in order, up to the first that fails. Placeholders are null.
  Verdict run(std::string_view script);
  /// Compiles and plans one statement, and changes nothing.
  Prepared prepare(std::string_view statement);
  /// The same, as it would be after `create` has made the index of that name.
  Prepared prepareWithIndex(std::string_view name, std::string_view create, std::string_view statement);
  /// Some changes of schema fail only if there is a row. Gives the tables that would take none.
  std::vector<std::string> addRowToEachTable();
  /// By name, without SQLite's own.
  std::vector<Table> tables();

  /// What a `PastLimit` verdict was past.
  static constexpr std::string_view limitName = "the steps and memory that SQLite is given";

private:
  struct Connection;
  std::unique_ptr<Connection> connection_;
};

} // namespace durable::storage
