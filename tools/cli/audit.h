#pragma once

#include "checks/platform/compatibility.h"
#include "tools/cli/commands.h"
#include "tools/cli/snapshots.h"

namespace durable::cli {

struct AuditOptions {
  Request request;
  std::string format = "text";
  std::string targetDate{compatibility::keepAliveDate};
  PricingOptions pricing;
  bool isDetailed = false;
};

ExitStatus runAudit(const AuditOptions& options, Host& host);

} // namespace durable::cli
