#include "parsers/text.h"
#include "tools/lib/output/formats.h"
#include "tools/lib/output/json.h"

#include <nlohmann/json.hpp>

namespace durable::output {

std::string codeQuality(const Analysis& analysis, const Report& report) {
  using Json = nlohmann::ordered_json;
  Json entries = Json::array();
  for (const Finding& finding : report.findings)
    entries.push_back({{"description", concat(finding.message, "; help: ", finding.help)},
                       {"check_name", finding.rule},
                       {"fingerprint", finding.fingerprint},
                       {"severity", finding.severity == Severity::Error     ? "critical"
                                    : finding.severity == Severity::Warning ? "major"
                                                                            : "info"},
                       {"location",
                        {{"path", analysis.display(finding.at.file->path())},
                         {"lines", {{"begin", finding.at.begin().line}, {"end", finding.at.end().line}}}}}});
  return printed(entries);
}

} // namespace durable::output
