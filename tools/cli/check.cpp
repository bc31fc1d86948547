#include "tools/cli/check.h"

#include "checks/run/base.h"
#include "parsers/text.h"
#include "rules/rules.h"
#include "tools/cli/cache.h"
#include "tools/cli/input.h"
#include "tools/lib/fix/plan.h"
#include "tools/lib/output/formats.h"

#include <utility>

namespace durable::cli {
namespace {

std::optional<FailOn> givenFailOn(const CheckOptions& options) {
  return options.failOn.empty() ? std::nullopt : std::optional<FailOn>(failOnNamed(options.failOn));
}

bool failsOnNotes(const CheckOptions& options, const Analysis& analysis) {
  return std::ranges::any_of(analysis.allSettings(), [&](const Settings* it) {
    return givenFailOn(options).value_or(it->failOn) == Severity::Note;
  });
}

bool isForPeople(const CheckOptions& options) {
  return isOneOf(options.format, {"text", "concise"});
}

std::string rendered(const CheckOptions& options, const Analysis& analysis, Report report, const Host& host) {
  if (options.isQuiet)
    std::erase_if(report.findings,
                  [&](const Finding& it) { return !analysis.fails(it, givenFailOn(options)); });
  const bool allNotes = failsOnNotes(options, analysis) || options.request.selection.select.has_value();
  const output::TextOptions text{{host.useColour}, allNotes, options.isQuiet};
  return options.countsByRule ? output::statistics(options.format, report, text)
                              : output::render(options.format, analysis, report, text);
}

/// A program that reads the report still gets one, of a project with nothing in it.
ExitStatus passUnaffected(const CheckOptions& options, Host& host) {
  const auto nothing = git::snapshotOf(host.workingFolder, {});
  const Request request{.workingFolder = host.workingFolder, .selection = options.request.selection};
  Checked checked{std::make_shared<Analysis>(*nothing, request, rules::all())};
  if (!options.fixes.writes() && !runFixes(options.fixes, nullptr, checked, host))
    return Clean;
  if (isForPeople(options) && !options.isQuiet)
    host.out << "No findings. None of the paths is in the " << (options.changes.staged ? "index" : "checkout")
             << ", so nothing was analysed.\n";
  else
    host.out << rendered(options, *checked.analysis, checked.report, host);
  return Clean;
}

ExitStatus recordBaseline(const Checked& checked, Host& host) {
  const Analysis& analysis = *checked.analysis;
  host.err << writeBaseline(analysis, checked.report);
  if (analysis.settings().baseline != analysis.baseline().path)
    host.err << "To apply it, pass --baseline or set `baseline` in durable-tidy.toml.\n";
  return Clean;
}

/// A program that asked for a plain check knows that it gave no base.
void sayWhatDidNotRun(const CheckOptions& options, const Checked& checked, Host& host) {
  const Request& request = checked.analysis->request();
  if (checked.report.rulesNotRun.empty() || options.isQuiet ||
      (options.format != "text" && !options.changes.any()))
    return;
  const std::string why = request.base
                              ? concat("the earlier commit cannot be analysed: ", request.base->failure())
                          : options.changes.any() ? "there is no earlier commit to compare with"
                                                  : "pass `--since REF` with the commit that is deployed";
  (options.format == "text" && !options.countsByRule ? host.out : host.err)
      << "The rules on deploys "
      << (request.appliedTags ? "judged only the applied migrations" : "did not run") << "; "
      << output::printable(why) << ".\n";
}

/// `changes` is null unless the run is limited to them.
ExitStatus judge(const CheckOptions& options, Request request, const Changes* changes, Host& judged,
                 Host& host) {
  const usage::Pricing pricing = pricingOf(options.pricing, host);
  request.appliedTags = pricing.appliedTags();
  std::set<std::string> unfixed;
  int runs = 0;
  const auto checkOnce = [&] {
    ++runs;
    Checked checked{analyse(request, judged)};
    checked.report = checked.analysis->check();
    if (changes) {
      const Severity least = failsOnNotes(options, *checked.analysis) ? Severity::Note : Severity::Warning;
      changes->filter(*checked.analysis, least, checked.report);
      checked.spared = changes->unstagedFiles();
      unfixed.merge(fix::withholdFixes(checked.report.findings, checked.spared));
    }
    return checked;
  };
  Checked checked = checkOnce();

  const auto fails = [&] {
    return std::ranges::any_of(checked.report.findings, [&](const Finding& it) {
      return checked.analysis->fails(it, givenFailOn(options));
    });
  };
  const bool failedBeforeFixes = fails();
  const bool printsReport = runFixes(options.fixes, checkOnce, checked, host);
  const Analysis& analysis = *checked.analysis;
  if (!options.baseline.write.empty())
    return recordBaseline(checked, host);
  if (printsReport) {
    sayWhatDidNotRun(options, checked, host);
    host.out << rendered(options, analysis, pricing.priced(analysis, checked.report), host);
  }
  if (!options.isQuiet)
    for (const std::string& remark : pricing.remarks(analysis))
      host.err << output::printable(remark) << "\n";
  if (options.baseline.prune)
    host.err << pruneBaseline(analysis, checked.report);
  else if (!options.isQuiet)
    host.err << describeBaseline(analysis, checked.report);

  for (const std::string& path : unfixed)
    host.err << output::printable(analysis.display(path)) << " has unstaged changes, so it was not fixed.\n";
  // The index is never written, so the commit would still hold what was fixed on disk.
  const bool hasUnstagedFixes = options.changes.staged && runs > 1;
  if (hasUnstagedFixes)
    host.err << "The fixes are not staged: review them with `git diff`, then `git add` them.\n";
  if (checked.hasFailedFixes)
    return Failed;
  return fails() || (hasUnstagedFixes && failedBeforeFixes) ? HasFindings : Clean;
}

ExitStatus checkInput(CheckOptions options, const Host& host) {
  const std::string given = std::exchange(options.inputPath, "");
  const auto files = withStandardInputAs(given, host);
  // Tools that pipe a file to a linter often pass `-` for it.
  std::erase(options.request.paths, "-");
  if (options.request.paths.empty())
    options.request.paths = {given};
  Host edited{*files,         host.workingFolder,   host.out,        host.err,
              host.useColour, host.exitsAfterwards, host.cacheFolder};
  return runCheck(options, edited);
}

} // namespace

ExitStatus runCheck(const CheckOptions& options, Host& host) {
  requireChoice("--format", options.format, output::formatNames());
  if (options.countsByRule && !isForPeople(options) && options.format != "json")
    throw UsageError(
        concat("--statistics prints text or JSON, so it cannot be used with --format ", options.format));
  if (!options.failOn.empty())
    failOnNamed(options.failOn);
  if (!options.inputPath.empty())
    return checkInput(options, host);
  std::optional<Request> request = options.request;
  std::optional<Changes> changes;
  if (options.changes.any()) {
    changes.emplace(options.changes, options.fixes.writes(), host);
    request = changes->narrow(*request);
    if (!request)
      return passUnaffected(options, host);
  }
  Host& judged = changes ? changes->host() : host;
  request->baseline = chosenBaseline(options.baseline, judged, host);
  if (options.dumpClass.empty()) {
    request->store = options.skipsCache ? nullptr : openCache(host.cacheFolder, host.workingFolder);
    const ExitStatus status = judge(options, *request, changes ? &*changes : nullptr, judged, host);
    // If the report could not be written, `main` finds the cause in `errno`.
    if (request->store && host.out.flush())
      request->store->save();
    return status;
  }

  const auto analysis = analyse(*request, judged);
  for (const DurableClass* type : classesNamed(*analysis, options.dumpClass))
    host.out << output::dump(*analysis, *type);
  return Clean;
}

} // namespace durable::cli
