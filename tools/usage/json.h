#pragma once

#include "tools/usage/drift.h"

#include <nlohmann/json_fwd.hpp>

namespace durable::usage {

/// What is deployed and how it differs, for a JSON report. Null if the account has no such Worker.
nlohmann::ordered_json liveSettingsOf(const LiveWorker& live, const Analysis& analysis);

} // namespace durable::usage
