#pragma once

#include "checks/project/deploys/deploy.h"
#include "checks/report/finding.h"

namespace durable::rules {

/// What an edit of the applied migrations is meant to do, and never will.
struct HistoryEdit {
  /// Each is at its place in the head's list.
  std::vector<ClassOperation> operations;
  /// The classes that are now created with another backend.
  std::vector<ClassOperation> recreated;

  /// Whether it is to blame for what becomes of the class.
  bool concerns(std::string_view className) const;
};

/// Compares what the steps add up to, so pruning, squashing and formatting are no edits.
HistoryEdit historyEditOf(const Deploy& deploy, const ScriptDeploy& script);

/// Silences what `invalid-migration` says of these classes in the head.
void overruleFaultsOf(Finding& finding, const ScriptDeploy& script,
                      std::initializer_list<std::string_view> classNames);

} // namespace durable::rules
