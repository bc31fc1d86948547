#include "parsers/text.h"
#include "rules/rules.h"
#include "tools/audit/formats.h"
#include "tools/cli/options.h"

#include <CLI/CLI.hpp>
#include <llvm/ADT/StringRef.h>

namespace durable::cli {
namespace {

struct AuditOptions {
  Request request;
  std::string format = "text";
  std::string targetDate{compatibility::keepAliveDate};
  std::string objects = "1";
};

double objectCount(const std::string& given) {
  constexpr uint64_t most = 1'000'000'000'000;
  uint64_t count = 0;
  if (llvm::StringRef(given).getAsInteger(10, count) || count == 0 || count > most)
    throw UsageError(concat("--objects needs a whole number from 1 to ", std::to_string(most),
                            " in plain digits, not ", ticked(given)));
  return static_cast<double>(count);
}

ExitStatus runAudit(AuditOptions options, Host& host) {
  requireChoice("--format", options.format, {"text", "markdown", "json"});
  if (!compatibility::isCalendarDate(options.targetDate))
    throw UsageError(concat("--to needs a date of the form YYYY-MM-DD, not ", ticked(options.targetDate)));
  const double objects = objectCount(options.objects);
  for (const Rule* rule : rules::all())
    if (rule->optIn)
      options.request.selection.extendSelect.emplace_back(rule->name);

  // A leak that was recorded long ago starts to cost money with the new date all the same.
  options.request.baseline.emplace();
  const auto analysis = analyse(options.request, host);
  const audit::Audit report(*analysis, {options.targetDate, objects});
  host.out << (options.format == "json"       ? audit::json(report)
               : options.format == "markdown" ? audit::markdown(report)
                                              : audit::text(report, {host.useColour}));
  return Clean;
}

} // namespace

void addAudit(CLI::App& app, Host& host, ExitStatus& status) {
  const auto options = std::make_shared<AuditOptions>();
  CLI::App& command = *app.add_subcommand("audit", "Report what to know before moving compatibility_date");
  command
      .add_option("--to", options->targetDate,
                  concat("The date to move to (default: ", options->targetDate, ")"))
      ->type_name("DATE");
  command.add_option("--objects", options->objects, "How many objects to price (default: 1)")->type_name("N");
  command.add_option("--format", options->format, "text (the default), markdown or json")
      ->type_name("FORMAT");
  addProjectOptions(command, options->request);
  command.callback([options, &host, &status] { status = runAudit(*options, host); });
}

} // namespace durable::cli
