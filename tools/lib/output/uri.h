#pragma once

#include <string>
#include <string_view>

namespace durable::output {

/// Percent-encodes everything but the characters that no URI reserves, and those in `kept`.
std::string percentEncoded(std::string_view text, std::string_view kept = "/");

} // namespace durable::output
