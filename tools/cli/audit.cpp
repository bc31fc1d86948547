#include "tools/cli/audit.h"

#include "parsers/text.h"
#include "tools/audit/formats.h"

namespace durable::cli {

ExitStatus runAudit(const AuditOptions& options, Host& host) {
  requireChoice("--format", options.format, {"text", "markdown", "json"});
  if (!compatibility::isCalendarDate(options.targetDate))
    throw UsageError(concat("--to needs a date of the form YYYY-MM-DD, not ", ticked(options.targetDate)));
  const usage::Pricing pricing = pricingOf(options.pricing, host);
  const auto analysis = analyse(withEveryFinding(options.request), host);
  const audit::Audit report(*analysis, {options.targetDate, pricing, options.isDetailed});
  host.out << (options.format == "json"       ? audit::json(report)
               : options.format == "markdown" ? audit::markdown(report)
                                              : audit::text(report, {host.useColour}));
  return Clean;
}

} // namespace durable::cli
