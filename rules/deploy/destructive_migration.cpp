#include "checks/fixes/migration_steps.h"
#include "checks/report/rule.h"
#include "parsers/text.h"
#include "rules/deploy/history_edit.h"
#include "rules/deploy/samples.h"

namespace durable::rules {
namespace {

/// The binding or the migration that the config still has for the class, or else the nearest thing to one.
Location placeOfDropped(const ScriptDeploy& script, const ClassFate& lost, const ClassFate* successor) {
  const config::WranglerConfig& config = *script.after->worker->config;
  if (successor && successor->after)
    return successor->operation ? successor->operation->at : config.at(successor->after->declared->span);
  if (lost.after)
    return config.at(lost.after->declared->span);
  const Migrations& migrations = script.after->migrations;
  if (!migrations.isEmpty())
    return migrations.steps.empty() ? migrations.exported.front().at : migrations.steps.back().at;
  const config::Value& name = config.document.root["name"];
  return config.at(name ? name.entrySpan() : Span());
}

/// The base's code may be gone, if the account is behind the base.
bool mayHoldData(const Deploy& deploy, const ScriptDeploy& script, const ClassFate& lost) {
  return deploy.heldData(lost) || (script.isTagLive && !lost.before);
}

void reportLoss(const Deploy& deploy, const ScriptDeploy& script, const ClassFate& lost, Context& context) {
  const bool isDropped = lost.kind == ClassFate::Kind::Dropped;
  if (!isDropped && !mayHoldData(deploy, script, lost) && !deploy.isUnseen(lost))
    return;
  const ClassFate* successor = deploy.successorOf(script, lost);
  const bool isRenamed = successor && successor->name != lost.oldName;
  const bool keepsBackend =
      successor && (successor->backend == lost.backend || successor->backend == config::Backend::Unknown);
  const std::string name = ticked(lost.oldName);
  const bool hasExports = !script.after->migrations.exported.empty();
  Finding finding{
      .at = isDropped ? placeOfDropped(script, lost, successor) : lost.operation->at,
      .severity = isDropped || (successor && mayHoldData(deploy, script, lost)) ? Severity::Error
                  : mayHoldData(deploy, script, lost)                           ? Severity::Warning
                                                                                : Severity::Note,
      .environments = {environmentName(*script.after->environment)},
      .className = lost.oldName,
  };
  if (isDropped) {
    finding.message =
        concat(name, isRenamed ? concat(" becomes ", ticked(successor->name)) : " is dropped",
               " with no migration that says so, and the API refuses a deploy that lacks an existing class");
    finding.label = concat(name, " still exists");
    finding.help = concat("export the class again, or delete it and its data with ",
                          hasExports ? "`state` set to `deleted`" : "a new step that has `deleted_classes`");
  } else {
    finding.message =
        concat("this deploy deletes ", name,
               mayHoldData(deploy, script, lost) ? " and all that its objects have stored"
                                                 : " and anything that its objects may have stored",
               ", for good",
               isRenamed   ? concat("; ", ticked(successor->name), " takes its place and starts empty")
               : successor ? ", and creates it again"
                           : "");
    finding.label = "cannot be undone";
    finding.help = "export what is still needed first; then acknowledge it with "
                   "`durable-tidy-disable-next-line destructive-migration -- REASON`";
  }
  if (isRenamed && keepsBackend) {
    finding.help = concat("keep the data with ",
                          hasExports ? "`state` set to `renamed` and `renamed_to`" : "`renamed_classes`",
                          ", from ", name, " to ", ticked(successor->name));
    finding.fixes = fixes::renameClass(script, lost, *successor);
  } else if (successor && !keepsBackend) {
    finding.help = concat("a class cannot change its storage: deploy the new one beside ", name,
                          " under another name, copy the data, and delete ", name, " later");
  }
  if (successor && successor->type())
    finding.evidence = {{successor->type()->location(), concat("this class takes the place of ", name)}};
  // A class that the base never deployed has nothing to lose.
  if (script.before->isRefused() && !script.isTagLive && isDropped) {
    finding.severity = Severity::Note;
    finding.message += "; this is only a note, because the config before this change could not be deployed";
  } else {
    overruleFaultsOf(finding, script, {lost.oldName, successor ? successor->name : lost.oldName});
  }
  context.report(softenedIfNotMissed(deploy, script, lost, std::move(finding)));
}

void checkDestructiveMigration(const Deploy& deploy, Context& context) {
  for (const ScriptDeploy& script : deploy.scripts()) {
    const HistoryEdit edit = historyEditOf(deploy, script);
    const bool isSentTwice = script.isSentTwice();
    for (const ClassFate& fate : script.classes) {
      // `unexported-class` reports one that is still bound, and `edited-migration` one that was written out
      // of the list.
      const bool isDropped = fate.kind == ClassFate::Kind::Dropped &&
                             !(fate.after && fate.after->declared->isBound) && !isSentTwice &&
                             !edit.concerns(fate.oldName);
      if (isDropped || fate.kind == ClassFate::Kind::Deleted)
        reportLoss(deploy, script, fate, context);
    }
  }
}

} // namespace

Rule destructiveMigration() {
  return {.name = "destructive-migration",
          .summary = "A change deletes or drops a class whose objects store data.",
          .severity = Severity::Error,
          .needsReason = true,
          .checkDeploy = checkDestructiveMigration};
}

} // namespace durable::rules
