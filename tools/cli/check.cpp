#include "parsers/text.h"
#include "tools/cli/fix.h"
#include "tools/output/formats.h"

#include <CLI/CLI.hpp>

namespace durable::cli {
namespace {

struct CheckOptions {
  Request request;
  std::string format = "text";
  /// Empty leaves it to the settings.
  std::string failOn;
  /// Print the analysis of this class instead of findings.
  std::string dumpClass;
  FixOptions fixes;
};

ExitStatus check(const CheckOptions& options, Host& host) {
  requireChoice("--format", options.format, output::formatNames());
  const FailOn requested = options.failOn.empty() ? FailOn() : failOnNamed(options.failOn);
  const auto analysis = analyse(options.request, host);
  if (!options.dumpClass.empty()) {
    for (const DurableClass* type : classesNamed(*analysis, options.dumpClass))
      host.out << output::dump(*analysis, *type);
    return Clean;
  }

  const FailOn failOn = options.failOn.empty() ? analysis->settings().failOn : requested;
  const Report report = analysis->check();
  const bool allNotes = failOn == Severity::Note || options.request.selection.select.has_value();
  host.out << output::render(options.format, *analysis, report, {{host.useColour}, allNotes});
  const bool fails = failOn && std::ranges::any_of(report.findings,
                                                   [&](const Finding& it) { return it.severity >= *failOn; });
  return fails ? HasFindings : Clean;
}

} // namespace

void addCheck(CLI::App& app, Host& host, ExitStatus& status) {
  const auto options = std::make_shared<CheckOptions>();
  const std::vector<std::string_view> formats = output::formatNames();
  CLI::App& command = *app.add_subcommand("check", "Report faults (the default command)");
  command.add_option("--format", options->format, listed({formats.begin(), formats.end()}))
      ->type_name("FORMAT");
  addSelectionOptions(command, options->request.selection);
  command.add_option("--fail-on", options->failOn, "error, warning (the default), note or never")
      ->type_name("LEVEL");
  addProjectOptions(command, options->request);
  command.add_option("--dump-class", options->dumpClass, "Print what the analysis believes about a class")
      ->type_name("NAME");
  addFixOptions(command, options->fixes);
  command.callback([options, &host, &status] { status = check(*options, host); });
}

} // namespace durable::cli
