#pragma once

#include "checks/storage/database.h"
#include "parsers/sql/tokens.h"

#include <optional>

/// The differences between the runtime's SQLite and whichever is linked, so that no verdict depends on those.
namespace durable::storage {

/// The statement as SQLite 3.40 can read it, with the same tables, columns and plan.
std::string inOlderDialect(std::string_view statement, sql::Tokens tokens);
/// What the runtime refuses before it looks at the schema.
std::optional<Verdict> refusalOf(std::string_view statement, sql::Tokens tokens);
/// What an error of the linked SQLite says about the runtime.
Verdict verdictOf(std::string message, sql::Tokens tokens);

} // namespace durable::storage
