#include "tools/cli/baselines.h"

#include "checks/files/paths.h"
#include "parsers/text.h"
#include "tools/cli/save_file.h"
#include "tools/lib/output/terminal.h"

#include <iterator>

namespace durable::cli {
namespace {

std::string nameOfBaseline(const Analysis& analysis) {
  return output::printable(analysis.display(analysis.baseline().path));
}

std::string staleEntries(const Report& report) {
  return counted(report.baseline.stale.size(), "stale entry", "stale entries");
}

std::string lineAbout(const Baseline::Entry& entry, std::string_view remark = {}) {
  const auto& [path, rule, scope, code] = entry.identity;
  return concat("  ", output::printable(concat(path, ": ", rule, scope.empty() ? "" : " in ", scope)),
                remark.empty() ? "" : ": ", remark, "\n");
}

std::string describeObstacles(const Analysis& analysis, const Report& report) {
  std::vector<std::string> names;
  for (const std::string& path : report.baseline.obstacles)
    names.push_back(output::printable(analysis.display(path)));
  return names.empty() ? ""
                       : concat("Some entries of ", nameOfBaseline(analysis), " are kept unjudged, since ",
                                listed(names), " could not be analysed.\n");
}

/// No cost goes into the file unseen.
std::string describeNewCosts(const Report& report) {
  std::string lines;
  for (const Baseline::Entry& entry : report.baseline.newlyCosted)
    lines += lineAbout(entry, entry.describeCost());
  return lines.empty() ? "" : "These entries had no cost, and now have today's:\n" + lines;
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
  std::string accepted;
  for (const auto& [entry, worsening] : report.baseline.outgrown)
    accepted += lineAbout(entry, worsening);
  return concat("Recorded ", counted(entries.size(), "finding", "findings"), " in ", nameOfBaseline(analysis),
                ".\n", accepted.empty() ? "" : "These had become worse, and are now accepted as they are:\n",
                accepted, describeNewCosts(report), describeObstacles(analysis, report));
}

std::string pruneBaseline(const Analysis& analysis, const Report& report) {
  if (analysis.baseline().path.empty())
    throw UsageError("there is no baseline to prune; name one with --baseline or in durable-tidy.toml");
  std::vector<Baseline::Entry> entries = report.baseline.kept;
  for (const auto& [entry, worsening] : report.baseline.outgrown)
    entries.push_back(entry);
  saveFile(analysis.baseline().path, formatBaseline(entries));
  return concat("Removed ", staleEntries(report), " from ", nameOfBaseline(analysis), ".\n",
                describeNewCosts(report), describeObstacles(analysis, report));
}

std::string describeBaseline(const Analysis& analysis, const Report& report) {
  std::string text;
  if (report.summary.baselined > 0)
    text = concat(
        analysis.otherBaselines().empty() ? nameOfBaseline(analysis) + " hides " : "Baselines hide ",
        counted(report.summary.baselined, "finding", "findings"), "; --no-baseline shows everything.\n");
  if (!report.baseline.newlyCosted.empty())
    text += concat(nameOfBaseline(analysis), " has no cost for ",
                   counted(report.baseline.newlyCosted.size(), "entry", "entries"),
                   ", and so would hide any growth; --prune-baseline records today's.\n");
  if (!report.baseline.stale.empty())
    text += concat(nameOfBaseline(analysis), " has ", staleEntries(report),
                   ", which --prune-baseline removes:\n");
  for (const Baseline::Entry& entry : report.baseline.stale)
    text += lineAbout(entry);
  return text + describeObstacles(analysis, report);
}

} // namespace durable::cli
