#pragma once

#include "checks/fixes/fixes.h"
#include "checks/storage/model.h"

namespace durable::fixes {

/// Runs a `CREATE INDEX` after the table's `CREATE TABLE IF NOT EXISTS`, if objects that exist run that too.
Fixes addIndex(const storage::Model& model, const storage::Table& table, std::string_view statement);
/// Puts `toArray()[0]` in the place of the `one()` that the call ends in.
Fixes takeFirstRow(Location call);

} // namespace durable::fixes
