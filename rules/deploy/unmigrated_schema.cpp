#include "checks/project/deploys/deploy.h"
#include "checks/report/rule.h"
#include "parsers/text.h"
#include "rules/deploy/sql_places.h"

namespace durable::rules {
namespace {

using SchemaFailure = SchemaUpgrade::Failure;

Location placeOf(const Project& project, const DurableClass& type, const SchemaFailure& failure) {
  if (failure.definition)
    return placeInSql(project, type, *failure.definition, failure.column);
  const Location declared =
      failure.column.empty() ? Location() : placeInTableDefinition(type, failure.table, failure.column);
  return declared ? declared : placeInSql(project, type, *failure.statement);
}

/// It creates what the base created by other means, as the first migration of a new library does.
bool createsAgain(const SchemaFailure& failure) {
  return failure.verdict.message.ends_with("already exists");
}

/// `failures` are those of one table, or all that create something again.
void reportTable(const DurableClass& type, const std::vector<const SchemaFailure*>& failures,
                 Context& context) {
  constexpr size_t mostShown = 3;
  const SchemaFailure& first = *failures.front();
  std::vector<std::string> missing;
  for (const SchemaFailure* it : failures)
    if (it->verdict.kind == storage::Verdict::Kind::NoSuchColumn &&
        std::ranges::count(missing, ticked(it->column)) == 0)
      missing.push_back(ticked(it->column));
  const bool stopsStartUp = first.statement->runsAtStartUp && !first.statement->isCaught;
  const bool isMissing = first.verdict.kind == storage::Verdict::Kind::NoSuchColumn;
  const std::string table = ticked(first.table);
  Finding finding{
      .at = placeOf(context.project(), type, first),
      .message = concat(
          "in each ", ticked(type.name()), " that already has the table ", table,
          first.verdict.message.starts_with("Cannot add a") ? " with a row in it, " : ", ",
          stopsStartUp ? "start-up fails" : "a statement fails", ": ",
          isMissing ? concat("it has no ", missing.size() == 1 ? "column " : "columns ", listed(missing))
                    : first.verdict.message),
      .label = isMissing ? "existing objects lack this" : "works only in a new object",
      .help =
          isMissing && !first.definition
              ? "generate a migration for the new column, and add it to those that the class runs"
          : isMissing ? "add it with `ALTER TABLE … ADD COLUMN` before anything uses it, in a new migration "
                        "or where `PRAGMA table_info` lacks it"
          : createsAgain(first)
              ? "write `IF NOT EXISTS` for each table and index that the deployed code creates"
          : first.verdict.message.starts_with("Cannot add a")
              ? "give the column a constant `DEFAULT`, or let it be null"
              : "change the existing table in a new migration, if need be by copying its rows to a new one",
      .severity = Severity::Error,
      .className = type.name(),
  };
  for (const SchemaFailure* it : failures) {
    finding.overrules.push_back({"invalid-sql", it->statement->at});
    if (finding.evidence.size() < mostShown &&
        std::ranges::count(finding.evidence, it->statement->at, &Evidence::at) == 0)
      finding.evidence.push_back({it->statement->at, it->verdict.message});
  }
  context.report(std::move(finding));
}

void checkUnmigratedSchema(const Deploy& deploy, Context& context) {
  for (const Deploy::Survivor& type : deploy.rewritten()) {
    const SchemaUpgrade& upgrade = deploy.upgradeOf(type);
    std::map<std::string_view, std::vector<const SchemaFailure*>> byTable;
    // `edited-migration` has the cause.
    for (const SchemaFailure& failure : upgrade.failures)
      if (std::ranges::none_of(upgrade.edits, [&](const SchemaUpgrade::Edit& it) {
            return it.kind == SchemaUpgrade::Edit::Kind::RunsAgain ||
                   it.statement->migration ==
                       (failure.definition ? failure.definition : failure.statement)->migration;
          }))
        byTable[createsAgain(failure) ? std::string_view() : failure.table].push_back(&failure);
    for (const auto& [table, failures] : byTable)
      reportTable(type.after, failures, context);
  }
}

} // namespace

Rule unmigratedSchema() {
  return {.name = "unmigrated-schema",
          .summary = "A change's SQL fails in the objects that already exist.",
          .severity = Severity::Error,
          .checkDeploy = checkUnmigratedSchema};
}

} // namespace durable::rules
