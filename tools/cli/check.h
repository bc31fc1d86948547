#pragma once

#include "tools/cli/baselines.h"
#include "tools/cli/changes.h"
#include "tools/cli/fix.h"
#include "tools/cli/snapshots.h"

namespace durable::cli {

struct CheckOptions {
  Request request;
  std::string format = "text";
  /// Empty leaves it to the settings.
  std::string failOn;
  /// Print the analysis of this class instead of findings.
  std::string dumpClass;
  /// The file whose text is on standard input, if any.
  std::string inputPath;
  bool countsByRule = false;
  bool isQuiet = false;
  bool skipsCache = false;
  ChangeOptions changes;
  BaselineOptions baseline;
  FixOptions fixes;
  PricingOptions pricing;
};

ExitStatus runCheck(const CheckOptions& options, Host& host);

} // namespace durable::cli
