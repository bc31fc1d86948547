#pragma once

#include "tools/audit/audit.h"

namespace durable::audit {

/// The date is a real one, or is left out and so is the oldest.
bool hasKnownDate(const config::Environment& environment);
/// The date, or "none" or "unknown".
std::string dateOf(const config::Environment& environment);

/// Everything in `audit` but its advice must be filled in.
Advice adviceFor(const EnvironmentAudit& audit, std::string_view targetDate);

/// "move-date", for JSON.
std::string_view keyOf(Advice::Action action);
/// "move the date".
std::string_view wordingOf(Advice::Action action);
/// "on", "opted-out", "off" or "unknown".
std::string_view nameOf(compatibility::KeepAlive keepAlive);

} // namespace durable::audit
