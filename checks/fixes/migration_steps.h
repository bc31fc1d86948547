#pragma once

#include "checks/fixes/fixes.h"
#include "checks/project/deploys/deploy.h"

/// Each is unsafe, since it is right only if the base is what is deployed.
namespace durable::fixes {

/// Renames the class, in place of the steps that delete it and create its successor.
Fixes renameClass(const ScriptDeploy& script, const ClassFate& lost, const ClassFate& successor);
/// Puts the applied steps back as they were, and adds a step with these operations.
Fixes moveToNewStep(const ScriptDeploy& script, const std::vector<ClassOperation>& operations);
/// Gives the applied tag back to the step that had it.
Fixes restoreTag(const ScriptDeploy& script);

} // namespace durable::fixes
