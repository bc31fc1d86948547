#pragma once

#include <map>
#include <optional>
#include <string>

namespace durable {

/// The last migration that each Worker of an account has applied, by its name. Empty if it has applied none,
/// and nothing if Cloudflare did not say.
using AppliedTags = std::map<std::string, std::optional<std::string>, std::less<>>;

} // namespace durable
