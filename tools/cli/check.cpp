#include "tools/cli/commands.h"
#include "tools/output/formats.h"

#include <ostream>

namespace durable::cli {

ExitStatus check(const CheckOptions& options, Host& host) {
  requireChoice("--format", options.format, {"text", "concise", "json"});
  const FailOn requested = options.failOn.empty() ? FailOn() : failOnNamed(options.failOn);
  const auto analysis = analyse(options.request, host);
  if (!options.dumpClass.empty()) {
    for (const DurableClass* type : classesNamed(*analysis, options.dumpClass))
      host.out << output::dump(*analysis, *type);
    return Clean;
  }

  const FailOn failOn = options.failOn.empty() ? analysis->settings().failOn : requested;
  const Report report = analysis->check();
  const output::Painter paint{host.useColour};
  if (options.format == "json")
    host.out << output::json(*analysis, report);
  else if (options.format == "concise")
    host.out << output::concise(*analysis, report, paint);
  else
    host.out << output::text(*analysis, report, {paint, failOn == Severity::Note || options.request.selection.select.has_value()});
  const bool fails = failOn && std::ranges::any_of(report.findings, [&](const Finding& it) { return it.severity >= *failOn; });
  return fails ? HasFindings : Clean;
}

} // namespace durable::cli
