#pragma once

#include "checks/project/deploys/deploy.h"
#include "checks/report/finding.h"

namespace durable::rules {

/// Makes a warning about lost data a note, if the data is only that of an example or of local runs. A Worker
/// that the account is known to have is neither.
Finding softenedForSample(const Deploy& deploy, const ScriptDeploy& script, Finding finding);
/// The same if that holds for each Worker that hosts the class.
Finding softenedForSample(const Deploy& deploy, const DurableClass& type, Finding finding);

} // namespace durable::rules
