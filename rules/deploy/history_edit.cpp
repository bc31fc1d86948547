#include "rules/deploy/history_edit.h"

#include "parsers/text.h"

namespace durable::rules {
namespace {

/// The last operation of the steps that gives the name to a class or takes it away, and its step.
std::pair<const MigrationStep*, const ClassOperation*> lastWordOn(std::span<const MigrationStep> steps,
                                                                  std::string_view name) {
  std::pair<const MigrationStep*, const ClassOperation*> last;
  for (const MigrationStep& step : steps)
    for (const ClassOperation& it : step.operations)
      if (it.name == name || (it.kind == ClassOperation::Kind::Rename && it.from == name))
        last = {&step, &it};
  return last;
}

/// Where the head's applied steps cease to leave a class that exists. Empty if its step was only pruned.
Location placeOfLoss(const ScriptDeploy& script, const std::string& name) {
  if (const ClassOperation* removal = lastWordOn(script.skipped, name).second)
    return removal->at;
  const MigrationStep* origin = lastWordOn(script.applied, name).first;
  const auto same =
      origin ? std::ranges::find(script.skipped, origin->tag, &MigrationStep::tag) : script.skipped.end();
  return same == script.skipped.end() ? Location() : same->at;
}

} // namespace

bool HistoryEdit::concerns(std::string_view className) const {
  return std::ranges::any_of(
      operations, [&](const ClassOperation& it) { return it.name == className || it.from == className; });
}

HistoryEdit historyEditOf(const Deploy& deploy, const ScriptDeploy& script) {
  using Kind = ClassOperation::Kind;
  HistoryEdit edit;
  const ClassSet claimed = classesAfter(script.skipped);
  for (const auto& [name, backend] : claimed) {
    ClassOperation operation = *lastWordOn(script.skipped, name).second;
    const auto existing = script.existing.find(name);
    if (existing != script.existing.end()) {
      if (existing->second != backend && existing->second != config::Backend::Unknown &&
          backend != config::Backend::Unknown) {
        operation.backend = backend;
        edit.recreated.push_back(std::move(operation));
      }
      continue;
    }
    // Wrangler demands a creation for what a later step renames or deletes, and older steps may be put back.
    const ClassOperation* later = lastWordOn(script.sent, name).second;
    const Hosting* after = script.after->hostingOf(name);
    if ((later && later->kind < Kind::Create) ||
        (script.before->migrations.isPruned() && !(after && after->declared->isBound)))
      continue;
    if (operation.kind == Kind::Rename && !script.existing.contains(operation.from))
      operation = {Kind::Create, name, "", "", backend, operation.at};
    edit.operations.push_back(std::move(operation));
  }
  for (const ClassFate& fate : script.classes) {
    const Location at = fate.oldName.empty() || claimed.contains(fate.oldName) || fate.operation
                            ? Location()
                            : placeOfLoss(script, fate.oldName);
    if (!at || edit.concerns(fate.oldName) || fate.kind == ClassFate::Kind::TransferredOut)
      continue;
    const ClassFate* successor = deploy.successorOf(script, fate);
    const auto creation = successor
                              ? std::ranges::find(edit.operations, successor->name, &ClassOperation::name)
                              : edit.operations.end();
    if (creation != edit.operations.end() && creation->kind == Kind::Create)
      *creation = {Kind::Rename, creation->name, fate.oldName, "", creation->backend, creation->at};
    // One that is still exported has only lost its creation, which `invalid-migration` judges.
    else if (!fate.after &&
             (fate.kind == ClassFate::Kind::Dropped || lastWordOn(script.skipped, fate.oldName).second))
      edit.operations.push_back({Kind::Delete, fate.oldName, "", "", fate.backend, at});
  }
  return edit;
}

void overruleFaultsOf(Finding& finding, const ScriptDeploy& script,
                      std::initializer_list<std::string_view> classNames) {
  for (const MigrationFault& fault : script.after->migrations.faults)
    if (isOneOf(fault.name, classNames))
      finding.overrules.push_back({"invalid-migration", fault.at});
}

} // namespace durable::rules
