#include "checks/fixes/migration_steps.h"
#include "checks/report/rule.h"
#include "parsers/text.h"
#include "rules/deploy/history_edit.h"
#include "rules/deploy/sql_places.h"

namespace durable::rules {
namespace {

void reportOnList(const ScriptDeploy& script, Finding finding, Context& context) {
  finding.environments = {environmentName(*script.after->environment)};
  if (!script.isTagLive)
    finding.help += "; if the config before this change was never deployed, suppress this";
  if (!script.isTagLive && script.before->isRefused()) {
    finding.severity = Severity::Note;
    finding.message += "; this is only a note, because the config before this change could not be deployed";
    finding.overrules.clear();
  }
  context.report(std::move(finding));
}

void checkLastTag(const ScriptDeploy& script, Context& context) {
  const bool isRefused = script.isSentTwice();
  const size_t position = std::min(std::max<size_t>(script.applied.size(), 1), script.sent.size()) - 1;
  const config::Value& list = *script.after->environment->migrations;
  reportOnList(script,
               {
                   .at = script.applied.size() <= script.sent.size()
                             ? script.sent[position].at
                             : script.after->worker->config->at(list.keySpan),
                   .message = concat("the last applied tag, ", ticked(script.appliedTag),
                                     ", is gone, so Wrangler sends every step again",
                                     isRefused ? ", and the API refuses those that it has applied" : ""),
                   .label = concat("no step has the tag ", ticked(script.appliedTag)),
                   .help = concat("keep a step with the tag ", ticked(script.appliedTag),
                                  ", and put what is new in a step after it"),
                   .severity = isRefused ? Severity::Error : Severity::Note,
                   .fixes = fixes::restoreTag(script),
               },
               context);
}

std::string outcomeOf(const ClassOperation& operation) {
  const std::string name = ticked(operation.name);
  if (operation.kind == ClassOperation::Kind::Rename)
    return concat(ticked(operation.from), " is not renamed to ", name);
  return concat(name, operation.kind == ClassOperation::Kind::Delete ? " is not deleted" : " is not created");
}

void checkOperations(const ScriptDeploy& script, const HistoryEdit& edit, Context& context) {
  std::vector<std::string> outcomes;
  Finding finding{
      .at = std::ranges::min(edit.operations, std::less(), &ClassOperation::at).at,
      .label = "already applied",
      .help = "put the step back as it was, and make the change in a new step with a new tag",
      .severity = Severity::Error,
  };
  bool needsJudgement = !edit.recreated.empty();
  for (const ClassOperation& operation : edit.operations) {
    outcomes.push_back(outcomeOf(operation));
    overruleFaultsOf(finding, script, {operation.name, operation.from});
    // A fix must not be what deletes data, and a rename cannot change the backend.
    const auto old = script.existing.find(operation.from);
    needsJudgement |= operation.kind == ClassOperation::Kind::Delete ||
                      (old != script.existing.end() && old->second != operation.backend);
  }
  finding.message = concat("the migrations up to ", ticked(script.appliedTag),
                           " are already applied, so this edit never runs: ", listed(outcomes));
  if (!needsJudgement)
    finding.fixes = fixes::moveToNewStep(script, edit.operations);
  reportOnList(script, std::move(finding), context);
}

bool needsSql(const Hosting* hosting) {
  return hosting && ((hosting->framework && hosting->framework->needsSql) ||
                     (hosting->type && hosting->type->firstSqlUse()));
}

void checkBackend(const ScriptDeploy& script, const ClassOperation& creation, Context& context) {
  const bool wantsSql = creation.backend == config::Backend::Sqlite;
  // One that needed SQL all along never worked, and one that still does not runs on either.
  const bool breaks = wantsSql && needsSql(script.after->hostingOf(creation.name)) &&
                      (script.isTagLive || !needsSql(script.before->hostingOf(creation.name)));
  reportOnList(script,
               {
                   .at = creation.at,
                   .message = concat("this step is already applied, so a deployed ", ticked(creation.name),
                                     " keeps its ", wantsSql ? "key-value" : "SQLite", " storage",
                                     breaks ? ", and its SQL throws" : ""),
                   .label = "already applied",
                   .help = "a class cannot change its storage: create one under a new name, in a new step, "
                           "and copy the data",
                   .severity = breaks ? Severity::Error : Severity::Note,
               },
               context);
}

void checkExports(const ScriptDeploy& script, Context& context) {
  for (const ClassOperation& entry : script.after->migrations.exported)
    if (const auto old = script.existing.find(entry.name);
        entry.kind == ClassOperation::Kind::Create && old != script.existing.end() &&
        old->second != entry.backend && old->second != config::Backend::Unknown &&
        entry.backend != config::Backend::Unknown)
      reportOnList(
          script,
          {
              .at = entry.at,
              .message =
                  concat(ticked(entry.name), " exists with another `storage`, so the API refuses the deploy"),
              .label = "already created",
              .help = "a class cannot change its storage: create one under a new name, and copy the data",
              .severity = Severity::Error,
          },
          context);
}

void checkSql(const Deploy& deploy, const Deploy::Survivor& type, Context& context) {
  using Kind = SchemaUpgrade::Edit::Kind;
  for (const auto& [kind, statement] : deploy.upgradeOf(type).edits) {
    const std::string migration = concat("the SQL migration ", ticked(statement->migration));
    const std::string objects = concat("each ", ticked(type.after.name()), " that exists");
    context.report({
        .at = placeInSql(context.project(), type.after, *statement),
        .message = kind == Kind::Altered
                       ? concat(objects, " has run ", migration, " already, so this edit never reaches it")
                   : kind == Kind::OutOfOrder
                       ? concat(objects, " has run a later migration, so it never runs ", migration)
                       : concat(migration, " counts as new, so ", objects, " runs this again and fails"),
        .label = kind == Kind::RunsAgain ? "already done" : "only new objects run this",
        .help = "put the applied migrations back as they were, and make the change in a new one that comes "
                "last; if they were never deployed, suppress this",
        .evidence = {{statement->at, "runs each migration once, by its number or time"}},
        .severity = Severity::Error,
        .className = type.after.name(),
    });
  }
}

void checkEditedMigration(const Deploy& deploy, Context& context) {
  for (const Deploy::Survivor& type : deploy.rewritten())
    checkSql(deploy, type, context);
  for (const ScriptDeploy& script : deploy.scripts()) {
    checkExports(script, context);
    if (script.hasLostTag())
      checkLastTag(script, context);
    if (script.skipped.empty())
      continue;
    const HistoryEdit edit = historyEditOf(deploy, script);
    if (!edit.operations.empty())
      checkOperations(script, edit, context);
    for (const ClassOperation& creation : edit.recreated)
      checkBackend(script, creation, context);
  }
}

} // namespace

Rule editedMigration() {
  return {.name = "edited-migration",
          .summary = "A change alters a migration that was already applied.",
          .severity = Severity::Error,
          .checkDeploy = checkEditedMigration};
}

} // namespace durable::rules
