#pragma once

#include "checks/run/analysis.h"
#include "tools/lib/output/terminal.h"
#include "tools/review/forges/target.h"
#include "tools/usage/pricing.h"

#include <iosfwd>

/// Reports what a pull request introduces, in the log and on the forge.
namespace durable::review {

struct Options {
  Request request;
  Target target;
  std::string format = "text";
  output::Painter paint;
  /// Nothing leaves it to the settings.
  std::optional<FailOn> failOn;
  usage::Pricing pricing;
  /// Print what would be posted.
  bool isDryRun = false;
};

/// Whether a new finding fails the run. Trouble with the forge is stated on `err`, and does not change the
/// answer. Throws `UsageError` if the head cannot be analysed.
bool run(const Options& options, std::ostream& out, std::ostream& err);

} // namespace durable::review
