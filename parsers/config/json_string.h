#pragma once

#include <string>
#include <string_view>

namespace durable::config {

/// The text as a JSON string, which is also a TOML one. Invalid UTF-8 becomes replacement characters.
std::string jsonString(std::string_view text);

} // namespace durable::config
