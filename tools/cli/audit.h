#pragma once

#include "checks/platform/compatibility.h"
#include "tools/cli/commands.h"

namespace durable::cli {

struct AuditOptions {
  Request request;
  std::string format = "text";
  std::string targetDate{compatibility::keepAliveDate};
  std::string objects = "1";
  bool isDetailed = false;
};

ExitStatus runAudit(AuditOptions options, Host& host);

} // namespace durable::cli
