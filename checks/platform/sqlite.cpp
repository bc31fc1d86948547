#include "checks/platform/sqlite.h"

#include "parsers/text.h"

#include <array>

namespace durable::sqlite {

bool allowsPragma(std::string_view name, bool hasArgument) {
  return isOneOf(name, {"table_list", "table_info", "table_xinfo", "index_list", "index_info", "index_xinfo",
                        "foreign_key_list", "foreign_key_check", "foreign_keys", "defer_foreign_keys",
                        "case_sensitive_like", "ignore_check_constraints", "legacy_alter_table",
                        "recursive_triggers", "reverse_unordered_selects", "quick_check", "optimize"}) ||
         (!hasArgument && isOneOf(name, {"data_version", "page_size"}));
}

bool allowsVirtualTable(std::string_view module) {
  return isOneOf(module, {"fts5", "fts5vocab", "rtree", "rtree_i32"});
}

bool refusesFunction(std::string_view name) {
  return name.starts_with("sqlite_compileoption") || name.starts_with("fts5_") ||
         name.starts_with("percentile") || name == "median" ||
         isOneOf(name, {"sqlite_version", "sqlite_source_id", "sqlite_offset", "power", "ceiling", "log10",
                        "if", "subtype", "unistr", "unistr_quote", "json_pretty", "json_error_position",
                        "json_array_insert", "jsonb_array_insert", "rtreenode", "rtreedepth", "soundex",
                        "fts3_tokenizer"});
}

bool isReservedName(std::string_view name) {
  return name.starts_with("_cf_");
}

std::span<const Function> newerFunctions() {
  static constexpr auto functions = std::to_array<Function>({{"concat"},
                                                             {"concat_ws"},
                                                             {"octet_length"},
                                                             {"unhex"},
                                                             {"timediff"},
                                                             {"iif"},
                                                             {"json_valid"},
                                                             {"jsonb"},
                                                             {"jsonb_array"},
                                                             {"jsonb_extract"},
                                                             {"jsonb_insert"},
                                                             {"jsonb_object"},
                                                             {"jsonb_patch"},
                                                             {"jsonb_remove"},
                                                             {"jsonb_replace"},
                                                             {"jsonb_set"},
                                                             {"string_agg", true},
                                                             {"jsonb_group_array", true},
                                                             {"jsonb_group_object", true}});
  return functions;
}

bool mayBeLibraryTable(std::string_view name) {
  // Source: agents, @cloudflare/think, containers and actors, Drizzle's migrator, and SQLite itself.
  return std::ranges::any_of(
      std::array{"cf_", "_", "assistant_", "think_", "container_", "sqlite_", "pragma_", "jsonb_"},
      [&](std::string_view prefix) { return name.starts_with(prefix); });
}

} // namespace durable::sqlite
