#include "tools/cli/baselines.h"

#include "checks/files/paths.h"
#include "parsers/text.h"
#include "tools/cli/save_file.h"
#include "tools/lib/output/terminal.h"

namespace durable::cli {
namespace {

std::string nameOfBaseline(const Analysis& analysis) {
  return output::printable(analysis.display(analysis.baseline().path));
}

std::string staleEntries(const Report& report) {
  return counted(report.baseline.stale.size(), "stale entry", "stale entries");
}

} // namespace

std::optional<Baseline> chosenBaseline(const BaselineOptions& options, const Host& judged, const Host& host) {
  if (options.ignore)
    return Baseline();
  const std::string& given = options.write.empty() ? options.read : options.write;
  if (given.empty())
    return std::nullopt;
  const std::string path = paths::join(judged.workingFolder, given);
  Files files(Files(judged.fileSystem).exists(path) ? judged.fileSystem : host.fileSystem);
  // A file that is about to be rewritten is read too: it may hold entries that this run does not judge, or
  // be no baseline at all.
  const bool isBlank = !files.exists(path) || (files.isFile(path) && files.peek(path).error.empty() &&
                                               files.peek(path).file->text().empty());
  return !options.write.empty() && isBlank ? Baseline{path} : readBaseline(files, path);
}

std::string writeBaseline(const Analysis& analysis, const Report& report) {
  std::vector<Baseline::Entry> entries = report.baseline.kept;
  std::ranges::copy(report.baseline.missing, std::back_inserter(entries));
  saveFile(analysis.baseline().path, formatBaseline(entries));
  return concat("Recorded ", counted(entries.size(), "finding", "findings"), " in ", nameOfBaseline(analysis),
                ".\n");
}

std::string pruneBaseline(const Analysis& analysis, const Report& report) {
  if (analysis.baseline().path.empty())
    throw UsageError("there is no baseline to prune; name one with --baseline or in durable-tidy.toml");
  saveFile(analysis.baseline().path, formatBaseline(report.baseline.kept));
  return concat("Removed ", staleEntries(report), " from ", nameOfBaseline(analysis), ".\n");
}

std::string describeBaseline(const Analysis& analysis, const Report& report) {
  std::string text;
  if (report.summary.baselined > 0)
    text =
        concat(nameOfBaseline(analysis), " hides ", counted(report.summary.baselined, "finding", "findings"),
               "; --no-baseline shows everything.\n");
  if (!report.baseline.stale.empty())
    text += concat(nameOfBaseline(analysis), " has ", staleEntries(report),
                   ", which --prune-baseline removes:\n");
  for (const Baseline::Entry& entry : report.baseline.stale) {
    const auto& [path, rule, scope, code] = entry.identity;
    text +=
        concat("  ", output::printable(concat(path, ": ", rule, scope.empty() ? "" : " in ", scope)), "\n");
  }
  return text;
}

} // namespace durable::cli
