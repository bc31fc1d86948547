#pragma once

#include "checks/storage/model.h"

namespace durable::storage {

/// A statement goes through every row of a table.
struct Scan {
  enum class Purpose : uint8_t {
    /// It wants them all, if only to count them.
    Everything,
    Filter,
    /// To give the first few.
    Sort,
    /// For `MIN` or `MAX`.
    Extreme,
  };

  const Table* table;
  Purpose purpose;
  /// A `LIMIT` ends it once enough rows match.
  bool mayEndEarly = false;
  bool isAggregate = false;
  /// Rows are sorted after they are read, and billed twice.
  bool sorts = false;
  /// It looks for a value that varies or a range, so an index would pass over most rows.
  bool isSelective = false;
  /// The columns that it compares with a constant.
  std::vector<std::string> flags;
  /// The indexes that might serve, best first, each as its terms.
  std::vector<std::vector<std::string>> candidates;
};

/// Empty for a statement that was not prepared, or is not wholly in view.
std::vector<Scan> scansOf(const Model& model, const Judged& statement);

struct IndexAdvice {
  std::vector<std::string> terms;
  std::string statement;
};
/// An index with which SQLite plans the statement without that scan.
std::optional<IndexAdvice> indexFor(const Model& model, const Judged& statement, const Scan& scan);

} // namespace durable::storage
