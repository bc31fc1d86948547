#include "tools/cli/usage.h"

#include "checks/files/paths.h"
#include "parsers/text.h"
#include "tools/cli/save_file.h"
#include "tools/cli/snapshots.h"
#include "tools/usage/cloudflare/fetch.h"
#include "tools/usage/formats.h"
#include "tools/usage/snapshot_file.h"

#include <llvm/ADT/StringRef.h>
#include <ostream>

namespace durable::cli {
namespace {

using usage::Thresholds;

struct ThresholdOption {
  const char* name;
  double Thresholds::*member;
  const char* help;
};
constexpr std::array<ThresholdOption, 6> thresholdTable{{
    {"--max-object-hours", &Thresholds::objectHours, "Object-hours of the account in an hour"},
    {"--max-alarms", &Thresholds::alarms, "Alarms in an hour, in a class with no traffic"},
    {"--max-idle-ratio", &Thresholds::idleRatio, "Time in memory, to time at work"},
    {"--max-rows-per-request", &Thresholds::rowsPerRequest, "Rows read for each request"},
    {"--max-rise", &Thresholds::rise, "An hour's cost, to that of the dearest hour before"},
    {"--min-dollars", &Thresholds::dollars, "Dollars a month below which the last three do not count"},
}};

Thresholds thresholdsOf(UsageOptions& options) {
  Thresholds thresholds;
  for (const auto& [name, member, help] : thresholdTable) {
    const std::string& given = options.thresholds[name];
    constexpr size_t longest = 20;
    if (!given.empty() &&
        (given.size() > longest || given.find_first_not_of("0123456789.") != std::string::npos ||
         given == "." || llvm::StringRef(given).getAsDouble(thresholds.*member)))
      throw UsageError(
          concat(name, " needs a number in plain digits, such as 500 or 2.5, not ", ticked(given)));
  }
  return thresholds;
}

int hoursOf(const std::string& given) {
  int hours = 0;
  if (llvm::StringRef(given).getAsInteger(10, hours) || hours < 1 || hours > usage::mostHours)
    throw UsageError(concat("--hours needs a whole number from 1 to ", std::to_string(usage::mostHours),
                            ", not ", ticked(given)));
  return hours;
}

std::string reportOf(const usage::Assessment& assessment, const std::string& format, const http::Log& log,
                     const Host& host) {
  if (format == "json")
    return log.harmlessJson(usage::json(assessment));
  const std::vector<output::Block> outline = usage::outlineOf(assessment);
  return log.harmless(format == "markdown" ? output::asMarkdown(outline)
                                           : output::asText(outline, {host.useColour}));
}

} // namespace

std::vector<std::pair<std::string, std::string>> thresholdOptions() {
  std::vector<std::pair<std::string, std::string>> options;
  options.reserve(thresholdTable.size());
  for (const auto& [name, member, help] : thresholdTable)
    options.emplace_back(name, concat(help, " (default: ", formatFigure(Thresholds().*member), ")"));
  return options;
}

ExitStatus runUsage(UsageOptions options, Host& host) {
  requireChoice("--format", options.format, {"text", "markdown", "json"});
  const int hours = hoursOf(options.hours);
  const Thresholds thresholds = thresholdsOf(options);
  if (!options.saveFile.empty())
    requireReplaceable(options.saveFile, host);
  auto snapshot = options.fromFile.empty() ? nullptr : loadSnapshot(options.fromFile, host);

  const auto analysis = analyse(withEveryFinding(options.request), host);
  const usage::Access access = snapshot ? usage::Access() : usage::accessFor(analysis->workers(), variable);
  const http::Log log(host.out, host.err, access.token);
  if (!snapshot)
    snapshot = std::make_shared<const usage::Snapshot>(usage::fetchSnapshot(access, hours, log));
  const usage::Assessment assessment(*snapshot, *analysis, thresholds);
  host.out << reportOf(assessment, options.format, log, host) << std::flush;

  bool hasFailed = !assessment.failures.empty();
  for (const std::string& failure : assessment.failures)
    log.say(failure);
  try {
    if (!options.saveFile.empty())
      saveFile(paths::join(host.workingFolder, options.saveFile), usage::writeSnapshot(*snapshot));
  } catch (const UsageError& error) {
    log.say(error.what());
    hasFailed = true;
  }
  // A runaway that was seen is the news, whatever else went wrong.
  return assessment.verdict() == usage::Verdict::Runaway ? HasFindings : hasFailed ? Failed : Clean;
}

} // namespace durable::cli
