#include "tools/lib/output/formats.h"

#include "parsers/text.h"

namespace durable::output {

std::vector<std::string_view> formatNames() {
  return {"text", "concise", "json", "sarif", "github", "gitlab"};
}

std::string render(std::string_view format, const Analysis& analysis, const Report& report,
                   TextOptions options) {
  if (format == "json")
    return json(analysis, report);
  if (format == "sarif")
    return sarif(analysis, report);
  if (format == "gitlab")
    return codeQuality(analysis, report);
  if (format == "text")
    return text(analysis, report, options);
  return concat(format == "github" ? annotations(analysis, report.findings, analysis.request().workingFolder)
                                   : concise(analysis, report, options.paint),
                options.isQuiet ? "" : summaryOf(report) + "\n");
}

std::string placeOf(const Analysis& analysis, Location at) {
  const Position begin = at.begin();
  return concat(analysis.display(at.file->path()), ":", std::to_string(begin.line), ":",
                std::to_string(begin.column));
}

std::string summaryOf(const Report& report) {
  const Summary& summary = report.summary;
  std::vector<std::string> counts;
  for (const Severity severity : {Severity::Error, Severity::Warning, Severity::Note})
    if (const size_t count = std::ranges::count(report.findings, severity, &Finding::severity); count > 0)
      counts.push_back(counted(count, nameOf(severity), concat(nameOf(severity), "s")));
  const std::string found = concat(
      counts.empty() ? "No findings" : concat("Found ", listed(counts)),
      summary.suppressed > 0 ? concat(" (", std::to_string(summary.suppressed), " suppressed)") : "", ".");
  const std::string workers = counted(summary.workers, "Worker", "Workers");
  if (summary.classes == 0)
    return concat(found, " No Durable Object class was found to analyse (", workers, ").");
  return concat(found, " Analysed ",
                counted(summary.classes, "Durable Object class", "Durable Object classes"), " in ", workers,
                " (", counted(summary.files, "file", "files"), ").");
}

} // namespace durable::output
