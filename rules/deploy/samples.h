#pragma once

#include "checks/project/deploys/deploy.h"
#include "checks/report/finding.h"

namespace durable::rules {

/// By the account, or by the user who names its config.
bool isSaidToBeDeployed(const Project& head, const ScriptDeploy& script);

/// Makes a warning a note that gives the reason, which is a clause to follow "because", unless that is empty.
Finding softened(const std::string& reason, Finding finding);

/// Why the objects that the base left would not be missed, as a clause. Empty if nothing suggests that.
std::string signOfShortLife(const Deploy& deploy, const DurableClass* old);

/// Makes a warning about lost data a note, if the data is only that of an example or of local runs. A Worker
/// that the account is known to have is neither.
Finding softenedForSample(const Deploy& deploy, const ScriptDeploy& script, Finding finding);
/// The same if that holds for each Worker that hosts the class.
Finding softenedForSample(const Deploy& deploy, const DurableClass& type, Finding finding);

/// The same, and also if the objects that the base left are short-lived.
Finding softenedIfNotMissed(const Deploy& deploy, const ScriptDeploy& script, const ClassFate& lost,
                            Finding finding);
Finding softenedIfNotMissed(const Deploy& deploy, const Deploy::Survivor& type, Finding finding);

} // namespace durable::rules
