#include "tools/cli/audit.h"

#include "parsers/text.h"
#include "rules/rules.h"
#include "tools/audit/formats.h"

#include <llvm/ADT/StringRef.h>

namespace durable::cli {
namespace {

double objectCount(const std::string& given) {
  constexpr uint64_t most = 1'000'000'000'000;
  uint64_t count = 0;
  if (llvm::StringRef(given).getAsInteger(10, count) || count == 0 || count > most)
    throw UsageError(concat("--objects needs a whole number from 1 to ", std::to_string(most),
                            " in plain digits, not ", ticked(given)));
  return static_cast<double>(count);
}

} // namespace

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
  const audit::Audit report(*analysis, {options.targetDate, objects, options.isDetailed});
  host.out << (options.format == "json"       ? audit::json(report)
               : options.format == "markdown" ? audit::markdown(report)
                                              : audit::text(report, {host.useColour}));
  return Clean;
}

} // namespace durable::cli
