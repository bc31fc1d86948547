#pragma once

#include "checks/run/analysis.h"

#include <nlohmann/json_fwd.hpp>
#include <string>

/// What the JSON reports share.
namespace durable::output {

/// Indented, and valid even if the user's text is not UTF-8.
std::string printed(const nlohmann::ordered_json& document);
/// To a millionth, which hides the noise of binary fractions.
double rounded(double amount);
/// Null for an empty text.
nlohmann::ordered_json orNull(std::string_view text);
/// As `check` lists them.
nlohmann::ordered_json findingsAsJson(const Analysis& analysis, std::span<const Finding> findings);

} // namespace durable::output
