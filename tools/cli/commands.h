#pragma once

#include "checks/run/analysis.h"
#include "tools/cli/cli.h"

/// What the commands share.
namespace durable::cli {

/// Spares a process that is about to end the time that freeing the object would take.
void keepUntilExit(std::shared_ptr<const void> object, const Host& host);
/// Analyses the request's paths from the host's working folder.
std::shared_ptr<const Analysis> analyse(Request request, Host& host);
/// Those of that name, or else those that extend it. Throws `UsageError`, with a suggestion, if there is
/// none.
std::vector<const DurableClass*> classesNamed(const Analysis& analysis, const std::string& name);
/// Throws `UsageError`, with a suggestion, unless the option's value is one of the choices.
void requireChoice(std::string_view option, std::string_view value,
                   const std::vector<std::string_view>& choices);
/// With the opt-in rules, and with no baseline: a fault that was recorded long ago costs money all the same.
Request withEveryFinding(Request request);
/// Of the environment. Empty if it is not set.
std::string variable(const char* name);

} // namespace durable::cli
