#include "checks/storage/database.h"

#include "checks/platform/sqlite.h"
#include "checks/storage/dialect.h"
#include "parsers/text.h"

#include <functional>
#include <llvm/ADT/ScopeExit.h>
#include <llvm/ADT/StringExtras.h>
#include <mutex>
#include <sqlite3.h>

static_assert(SQLITE_VERSION_NUMBER >= 3'040'000, "SQLite 3.40 or later is needed");

namespace durable::storage {
namespace {

/// Bytes are counted as they are allocated and never given back, which bounds the work of compiling too.
constexpr int64_t bytesPerStatement = int64_t{32} << 20;
constexpr int64_t bytesPerDatabase = int64_t{512} << 20;
constexpr int stepsPerTick = 1000;
constexpr int ticksPerStatement = 1000;
constexpr int ticksPerDatabase = 20'000;
constexpr int longestValue = 256 * 1024;

/// What the statement that this thread is running may still allocate.
thread_local int64_t* bytesLeft = nullptr;
sqlite3_mem_methods plainAllocator;

bool mayAllocate(int bytes) {
  return !bytesLeft || (*bytesLeft -= bytes) >= 0;
}

void countAllocations() {
  sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0);
  sqlite3_config(SQLITE_CONFIG_LOOKASIDE, 0, 0);
  sqlite3_config(SQLITE_CONFIG_GETMALLOC, &plainAllocator);
  sqlite3_mem_methods counting = plainAllocator;
  counting.xMalloc = [](int bytes) { return mayAllocate(bytes) ? plainAllocator.xMalloc(bytes) : nullptr; };
  counting.xRealloc = [](void* old, int bytes) {
    return mayAllocate(bytes) ? plainAllocator.xRealloc(old, bytes) : nullptr;
  };
  sqlite3_config(SQLITE_CONFIG_MALLOC, &counting);
  sqlite3_initialize();
}

std::string lowered(const char* text) {
  return llvm::StringRef(text ? text : "").lower();
}

std::string textAt(sqlite3_stmt* row, int column) {
  const unsigned char* text = sqlite3_column_text(row, column);
  return {text, text + sqlite3_column_bytes(row, column)};
}

using RowReader = std::function<void(sqlite3_stmt*)>;

} // namespace

struct Database::Connection {
  sqlite3* handle = nullptr;
  int64_t bytes = bytesPerDatabase;
  int ticks = ticksPerDatabase;
  int ticksAtLeast = 0;
  /// Null while this file's own SQL runs, which may do anything.
  Prepared* current = nullptr;

  Connection() = default;
  Connection(const Connection&) = delete;
  Connection& operator=(const Connection&) = delete;
  ~Connection() { sqlite3_close(handle); }

  int deny(std::string_view what, std::string remedy = "") const {
    current->verdict = {Verdict::Kind::Refused, concat("the runtime forbids ", what), "", std::move(remedy)};
    return SQLITE_DENY;
  }

  int authorize(int action, const std::string& first, const std::string& second,
                const std::string& schema) const {
    switch (action) {
    case SQLITE_READ: current->reads.emplace(first, second); break;
    case SQLITE_UPDATE: current->updates.emplace(first, second); break;
    case SQLITE_INSERT: current->inserts.insert(first); break;
    case SQLITE_DELETE: current->deletes.insert(first); break;
    case SQLITE_FUNCTION:
      if (sqlite::refusesFunction(second) || second == "load_extension")
        return deny(concat("the function ", ticked(second)),
                    isOneOf(second, {"power", "ceiling", "log10"})
                        ? "write `pow`, `ceil` or `log`, which are allowed"
                        : "");
      break;
    case SQLITE_PRAGMA:
      return sqlite::allowsPragma(first, !second.empty()) ? SQLITE_OK : deny(ticked("PRAGMA " + first));
    case SQLITE_CREATE_VTABLE:
      return sqlite::allowsVirtualTable(second) ? SQLITE_OK : deny("this virtual table");
    case SQLITE_CREATE_TABLE: return schema == "temp" ? deny("temporary tables") : SQLITE_OK;
    case SQLITE_ATTACH:
    case SQLITE_DETACH:
    case SQLITE_TRANSACTION:
    case SQLITE_SAVEPOINT: return deny("this statement");
    default: break;
    }
    return SQLITE_OK;
  }

  /// Runs one statement within the limits, and gives SQLite's code.
  int execute(const std::string& text, const RowReader& read = nullptr) {
    const int64_t granted = std::min(bytes, bytesPerStatement);
    int64_t left = granted;
    ticksAtLeast = std::max(0, ticks - ticksPerStatement);
    if (granted <= 0 || ticks <= 0)
      return SQLITE_NOMEM;
    sqlite3_stmt* statement = nullptr;
    bytesLeft = &left;
    const auto finish = llvm::make_scope_exit([&] {
      bytesLeft = nullptr;
      bytes -= granted - std::max<int64_t>(left, 0);
      sqlite3_finalize(statement);
    });
    int code = sqlite3_prepare_v2(handle, text.data(), static_cast<int>(text.size()), &statement, nullptr);
    while (statement && (code = sqlite3_step(statement)) == SQLITE_ROW)
      if (read)
        read(statement);
    return left < 0 ? SQLITE_NOMEM : code == SQLITE_DONE ? SQLITE_OK : code;
  }

  /// The same for the user's statement. With `explains`, it is only planned.
  Prepared judge(std::string_view statement, bool explains) {
    const std::vector<sql::Token> tokens = sql::tokenize(statement);
    if (const std::optional<Verdict> refusal = refusalOf(statement, tokens))
      return {*refusal};
    if (tokens.empty() || tokens[0].is("explain") || contains(statement, std::string_view("\0", 1)) ||
        std::ranges::count(tokens, sql::Token::Kind::Hole, &sql::Token::kind) > 0)
      return {{Verdict::Kind::Undecided}};
    // A pragma takes effect as it is compiled.
    if (explains && tokens[0].is("pragma"))
      return {};
    Prepared prepared;
    current = &prepared;
    const auto finish = llvm::make_scope_exit([&] { current = nullptr; });
    const int code = execute(
        concat(explains ? "EXPLAIN QUERY PLAN " : "", inOlderDialect(statement, tokens)),
        [&](sqlite3_stmt* row) {
          if (explains)
            prepared.plan.push_back({sqlite3_column_int(row, 0), sqlite3_column_int(row, 1), textAt(row, 3)});
        });
    if (code == SQLITE_NOMEM || code == SQLITE_INTERRUPT || code == SQLITE_FULL || code == SQLITE_TOOBIG)
      prepared.verdict = {Verdict::Kind::PastLimit, std::string(limitName)};
    else if (code != SQLITE_OK && prepared.verdict.isAccepted())
      prepared.verdict = verdictOf(sqlite3_errmsg(handle), tokens);
    return prepared;
  }

  /// Functions of the runtime's SQLite that the linked one may lack. They only have to compile.
  void addNewerFunctions() const {
    const auto nothing = [](sqlite3_context*, int, sqlite3_value**) {};
    const auto scalar = [](sqlite3_context* context, int, sqlite3_value**) {
      sqlite3_result_int(context, 1);
    };
    const auto result = [](sqlite3_context* context) { sqlite3_result_int(context, 1); };
    constexpr int flags = SQLITE_UTF8 | SQLITE_DETERMINISTIC | SQLITE_INNOCUOUS;
    for (const auto& [name, isAggregate] : sqlite::newerFunctions())
      if (isAggregate)
        sqlite3_create_window_function(handle, name, -1, flags, nullptr, nothing, result, result, nothing,
                                       nullptr);
      else
        sqlite3_create_function(handle, name, -1, flags, nullptr, scalar, nullptr, nullptr);
  }
};

bool Table::has(std::string_view column) const {
  return std::ranges::find(columns, column) != columns.end();
}

std::string spelledInSql(std::string_view name) {
  const bool isPlain = !name.empty() && (llvm::isAlpha(name[0]) || name[0] == '_') &&
                       std::ranges::all_of(name, isNameCharacter) &&
                       sqlite3_keyword_check(name.data(), static_cast<int>(name.size())) == 0;
  return isPlain ? std::string(name) : sql::quoted(name);
}

Database::Database() : connection_(std::make_unique<Connection>()) {
  static std::once_flag once;
  std::call_once(once, countAllocations);
  Connection& self = *connection_;
  if (sqlite3_open_v2(":memory:", &self.handle,
                      SQLITE_OPEN_READWRITE | SQLITE_OPEN_MEMORY | SQLITE_OPEN_NOMUTEX, nullptr) != SQLITE_OK)
    throw std::bad_alloc();
  for (const char* setting :
       {"temp_store = MEMORY", "max_page_count = 8192", "foreign_keys = ON", "recursive_triggers = OFF"})
    self.execute(concat("PRAGMA ", setting));
  using Setting = std::pair<int, int>;
  for (const auto& [option, value] : {Setting{SQLITE_DBCONFIG_DEFENSIVE, 1},
                                      {SQLITE_DBCONFIG_ENABLE_LOAD_EXTENSION, 0},
                                      {SQLITE_DBCONFIG_DQS_DML, 1},
                                      {SQLITE_DBCONFIG_DQS_DDL, 1}})
    sqlite3_db_config(self.handle, option, value, nullptr);
  for (const auto& [limit, value] : {Setting{SQLITE_LIMIT_ATTACHED, 0},
                                     {SQLITE_LIMIT_LENGTH, longestValue},
                                     {SQLITE_LIMIT_COLUMN, sqlite::mostColumns},
                                     {SQLITE_LIMIT_VARIABLE_NUMBER, sqlite::mostBindings},
                                     {SQLITE_LIMIT_COMPOUND_SELECT, sqlite::mostCompoundTerms},
                                     {SQLITE_LIMIT_LIKE_PATTERN_LENGTH, 50},
                                     {SQLITE_LIMIT_TRIGGER_DEPTH, 10},
                                     {SQLITE_LIMIT_EXPR_DEPTH, 100}})
    sqlite3_limit(self.handle, limit, value);
  self.addNewerFunctions();
  sqlite3_progress_handler(
      self.handle, stepsPerTick,
      [](void* data) {
        Connection& it = *static_cast<Connection*>(data);
        return --it.ticks <= it.ticksAtLeast ? 1 : 0;
      },
      &self);
  sqlite3_set_authorizer(
      self.handle,
      [](void* data, int action, const char* first, const char* second, const char* schema,
         const char* /*trigger*/) {
        const Connection& it = *static_cast<Connection*>(data);
        return it.current ? it.authorize(action, lowered(first), lowered(second), lowered(schema))
                          : SQLITE_OK;
      },
      &self);
}

Database::~Database() = default;
Database::Database(Database&&) noexcept = default;
Database& Database::operator=(Database&&) noexcept = default;

Verdict Database::run(std::string_view script) {
  for (const std::string_view statement : sql::statementsIn(script))
    if (Verdict verdict = connection_->judge(statement, false).verdict; !verdict.isAccepted())
      return verdict;
  return {};
}

Prepared Database::prepare(std::string_view statement) {
  return connection_->judge(statement, true);
}

Prepared Database::prepareWithIndex(std::string_view name, std::string_view create,
                                    std::string_view statement) {
  const Prepared created = connection_->judge(create, false);
  if (!created.verdict.isAccepted())
    return {created.verdict};
  Prepared prepared = prepare(statement);
  // After a rollback, SQLite would read the whole schema again. One that was there already inserts nothing.
  if (!created.inserts.empty())
    connection_->execute(concat("DROP INDEX ", sql::quoted(name)));
  return prepared;
}

std::vector<Table> Database::tables() {
  std::vector<Table> tables;
  Connection& self = *connection_;
  self.execute(
      "SELECT lower(name), type = 'virtual' FROM pragma_table_list WHERE type IN ('table', 'virtual') "
      "AND name NOT GLOB 'sqlite_*' ORDER BY 1",
      [&](sqlite3_stmt* row) {
        tables.push_back({.name = textAt(row, 0), .isVirtual = sqlite3_column_int(row, 1) != 0});
      });
  for (Table& table : tables) {
    constexpr int keyColumn = 5;
    self.execute(concat("PRAGMA table_xinfo(", sql::quoted(table.name), ")"), [&](sqlite3_stmt* row) {
      table.columns.push_back(lowered(textAt(row, 1).c_str()));
      if (sqlite3_column_int(row, keyColumn) == 1)
        table.rowid = table.columns.back();
    });
    self.execute(concat("PRAGMA index_list(", sql::quoted(table.name), ")"), [&](sqlite3_stmt* row) {
      table.indexes.push_back({lowered(textAt(row, 1).c_str()),
                               {},
                               sqlite3_column_int(row, 2) != 0,
                               sqlite3_column_int(row, 4) != 0});
      // Any other key needs an index.
      if (textAt(row, 3) == "pk")
        table.rowid.clear();
    });
    self.execute(concat("PRAGMA foreign_key_list(", sql::quoted(table.name), ")"), [&](sqlite3_stmt* row) {
      table.references.emplace(lowered(textAt(row, 3).c_str()), lowered(textAt(row, 2).c_str()));
    });
    for (Index& index : table.indexes)
      self.execute(concat("PRAGMA index_info(", sql::quoted(index.name), ")"),
                   [&](sqlite3_stmt* row) { index.columns.push_back(lowered(textAt(row, 2).c_str())); });
  }
  return tables;
}

std::vector<std::string> Database::addRowToEachTable() {
  Connection& self = *connection_;
  std::vector<std::string> failed;
  self.execute("PRAGMA foreign_keys = OFF");
  self.execute("PRAGMA ignore_check_constraints = ON");
  for (const Table& table : tables()) {
    std::vector<std::string> names;
    std::vector<std::string> values;
    self.execute(concat("PRAGMA table_info(", sql::quoted(table.name), ")"), [&](sqlite3_stmt* row) {
      names.push_back(sql::quoted(textAt(row, 1)));
      // One value for all, so that each foreign key finds its parent.
      values.emplace_back(lowered(textAt(row, 2).c_str()) == "blob" ? "x'31'" : "1");
    });
    if (!table.isVirtual && !run(concat("INSERT OR IGNORE INTO ", sql::quoted(table.name), " (",
                                        llvm::join(names, ", "), ") VALUES (", llvm::join(values, ", "), ")"))
                                 .isAccepted())
      failed.push_back(table.name);
  }
  self.execute("PRAGMA ignore_check_constraints = OFF");
  self.execute("PRAGMA foreign_keys = ON");
  return failed;
}

} // namespace durable::storage
