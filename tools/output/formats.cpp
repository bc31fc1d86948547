#include "tools/output/formats.h"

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
  if (format == "github")
    return annotations(analysis, report.findings, analysis.request().workingFolder) + summaryOf(report) +
           "\n";
  if (format == "gitlab")
    return codeQuality(analysis, report);
  return format == "concise" ? concise(analysis, report, options.paint) : text(analysis, report, options);
}

} // namespace durable::output
