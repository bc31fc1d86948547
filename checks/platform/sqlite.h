#pragma once

#include <span>
#include <string_view>

/// What the runtime's SQLite takes and refuses. Source: workerd 1.20261211.1, which has SQLite 3.54.1;
/// tests/e2e/runtime/sql.test.mjs checks these against it.
namespace durable::sqlite {

constexpr int mostBindings = 100;
constexpr int mostColumns = 100;
constexpr int mostCompoundTerms = 5;
constexpr int mostStatementBytes = 100'000;

/// All names are in lower case.
bool allowsPragma(std::string_view name, bool hasArgument);
bool allowsVirtualTable(std::string_view module);
bool refusesFunction(std::string_view name);
bool isReservedName(std::string_view name);

struct Function {
  const char* name;
  bool isAggregate = false;
};
/// Those that the runtime allows, and that SQLite 3.40 lacks or takes fewer arguments for.
std::span<const Function> newerFunctions();

/// Whether a framework or a library may have made a table of that name.
bool mayBeLibraryTable(std::string_view name);

} // namespace durable::sqlite
