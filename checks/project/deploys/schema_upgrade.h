#pragma once

#include "checks/storage/model.h"

namespace durable {

/// What happens when the head's code meets a database that the base created, with a row in each table.
struct SchemaUpgrade {
  SchemaUpgrade(const DurableClass& before, const DurableClass& after);

  /// A statement of the head that works in a new object, and fails in an old one.
  struct Failure {
    const storage::Judged* statement;
    storage::Verdict verdict;
    /// Empty if no one column is to blame.
    std::string table;
    std::string column;
    /// The head's statement that gives new objects the column, or that leaves it out. Null if there is none.
    const storage::Judged* definition = nullptr;
  };
  std::vector<Failure> failures;

  /// One of a library's numbered migrations, which old objects will not run as the head has it.
  struct Edit {
    enum class Kind : uint8_t { Altered, OutOfOrder, RunsAgain };
    Kind kind;
    const storage::Judged* statement;
  };
  std::vector<Edit> edits;

  /// What old objects gain and lose, as `table`, `table.column` or an index's name.
  std::vector<std::string> added;
  std::vector<std::string> removed;
};

} // namespace durable
