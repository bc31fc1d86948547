#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string>

/// What the JSON reports share.
namespace durable::output {

/// Indented, and valid even if the user's text is not UTF-8.
std::string printed(const nlohmann::ordered_json& document);
/// To a millionth, which hides the noise of binary fractions.
double rounded(double amount);

} // namespace durable::output
