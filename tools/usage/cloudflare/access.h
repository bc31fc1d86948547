#pragma once

#include "checks/facts/hosting.h"

#include <functional>

namespace durable::usage {

/// Whom to ask, and about which account.
struct Access {
  /// Without a slash at the end.
  std::string apiUrl;
  std::string account;
  std::string token;
};

/// From Wrangler's variables, and else from the configs. No config can choose a host but Cloudflare's own.
/// Throws `UsageError` if something is missing or malformed.
Access accessFor(const std::vector<const Worker*>& workers,
                 const std::function<std::string(const char*)>& variable);

} // namespace durable::usage
