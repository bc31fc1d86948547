#pragma once

#include "tools/lib/http/log.h"
#include "tools/usage/cloudflare/access.h"
#include "tools/usage/snapshot.h"

namespace durable::usage {

/// Reads the last full hours of the account, and changes nothing there. Throws `UsageError` if their duration
/// cannot be read. Any other failure is kept in the snapshot, since the rest may still show a runaway.
Snapshot fetchSnapshot(const Access& access, int hours, const http::Log& log);

} // namespace durable::usage
