#pragma once

#include "checks/facts/recovery.h"
#include "checks/facts/timers.h"
#include "checks/project/project.h"
#include "checks/report/finding.h"

/// Turns what a rule found into edits. Each builder gives alternatives, best first, or none where the edit
/// would take judgement.
namespace durable::fixes {

using Fixes = std::vector<Fix>;

/// Turns keep-alive on for environments that share one date. That changes the bill, so it can be safe only if
/// it `protectsJob`.
Fixes enableKeepAlive(const Project& project, const Worker& worker,
                      std::span<const config::Environment* const> environments, bool protectsJob);
/// Puts the keep-alive flag in the place of its opposite.
Fixes replaceOptOut(const Worker& worker, const config::Value& optOut);
Fixes enableLogs(const Worker& worker, const config::Environment& environment);
Fixes quoteDate(const config::WranglerConfig& config, const config::Value& date);
Fixes respellFlag(const config::WranglerConfig& config, const config::Value& flag, std::string_view meant);
/// For an item that is not the first of its list. None if a comment would go with it.
Fixes removeRepeatedFlag(const config::WranglerConfig& config, const config::Value& item);
/// Copies the top level's bindings of these names into a named environment.
Fixes repeatBindings(const Worker& worker, const config::Environment& environment,
                     const std::vector<std::string>& names);

/// Clears a timer however the work that follows it ends.
Fixes clearInFinally(const Step& timer, const TimerFate& fate);
/// Clears a timeout once the `Promise.race` that it takes part in has settled.
Fixes clearAfterRace(const Step& timer);
/// Resets a flag however the work that follows its assignment ends.
Fixes resetInFinally(const Step& assignment);
/// Hands an awaited job to `waitUntil`.
Fixes detachJob(const DurableClass& type, const Occurrence& occurrence);
/// Sets an alarm with the hand-off, and adds a handler that restarts the job from what the hand-off stored.
Fixes addWatchdog(const DurableClass& type, const Detachment& job);

/// Arms at start-up only if no alarm is pending. `arm` is the path from start-up to `setAlarm`.
Fixes guardAlarm(const DurableClass& type, const Path& arm);
/// Turns the duration or the seconds that `setAlarm` is given into a time.
Fixes makeEpochMilliseconds(const DurableClass& type, const Path& arm);
/// Gives a scheduler the name that was meant, if there is one.
Fixes renameCallback(const Step& schedule, std::string_view meant);
/// Makes a `Date` of the timestamp that a scheduler would take for a delay.
Fixes passDate(const Step& schedule);
Fixes deleteAlarmFirst(const Step& wipe);
/// Has an override of `alarm` run its framework's handler.
Fixes callBaseAlarm(const DurableClass& type, const EntryPoint& handler);

} // namespace durable::fixes
