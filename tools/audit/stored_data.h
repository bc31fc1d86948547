#pragma once

#include "checks/storage/collections.h"

namespace durable::audit {

/// A table, a pattern of keys, or a list in one value.
struct StoredData {
  std::string name;
  /// "table", "keys" or "value".
  std::string_view kind;
  storage::Collection::Growth growth;
  Location addedAt;
  Location removedAt;
  /// Where all of it is read.
  std::vector<Location> scans;
};

struct StorageAudit {
  std::vector<StoredData> data;
  /// Each statement, and whether SQLite prepared it.
  std::vector<std::pair<Location, bool>> statements;
};

StorageAudit storageOf(const DurableClass& type);
/// "grows", "kept-long".
std::string_view keyOf(storage::Collection::Growth growth);
std::string_view wordingOf(storage::Collection::Growth growth);

} // namespace durable::audit
