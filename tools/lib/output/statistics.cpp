#include "checks/fixes/edits.h"
#include "parsers/text.h"
#include "tools/lib/output/formats.h"
#include "tools/lib/output/json.h"

#include <iomanip>
#include <nlohmann/json.hpp>
#include <sstream>

namespace durable::output {
namespace {

struct Tally {
  Severity severity;
  std::string_view rule;
  size_t count = 0;
  /// Those that `--fix` mends.
  size_t fixable = 0;
};

/// The gravest first, and of those the most frequent.
std::vector<Tally> talliesOf(const Report& report) {
  std::vector<Tally> tallies;
  for (const Finding& finding : report.findings) {
    const auto found = std::ranges::find_if(
        tallies, [&](const Tally& it) { return it.rule == finding.rule && it.severity == finding.severity; });
    Tally& tally =
        found == tallies.end() ? tallies.emplace_back(Tally{finding.severity, finding.rule}) : *found;
    ++tally.count;
    tally.fixable += fixes::preferredFix(finding, false) ? 1 : 0;
  }
  std::ranges::sort(tallies, [](const Tally& a, const Tally& b) {
    return std::tie(b.severity, b.count, a.rule) < std::tie(a.severity, a.count, b.rule);
  });
  return tallies;
}

} // namespace

std::string statistics(std::string_view format, const Report& report, TextOptions options) {
  const std::vector<Tally> tallies = talliesOf(report);
  if (format == "json") {
    auto list = nlohmann::ordered_json::array();
    for (const auto& [severity, rule, count, fixable] : tallies)
      list.push_back(
          {{"rule", rule}, {"severity", nameOf(severity)}, {"count", count}, {"fixable", fixable}});
    return printed({{"version", 1}, {"statistics", list}});
  }
  constexpr int levelWidth = 9;
  const auto countWidth = static_cast<int>(std::to_string(report.findings.size()).size());
  std::ostringstream out;
  for (const auto& [severity, rule, count, fixable] : tallies)
    out << std::right << std::setw(countWidth) << count << "  " << std::left << std::setw(levelWidth)
        << nameOf(severity) << rule
        << (fixable == 0 ? "" : concat(" (--fix mends ", std::to_string(fixable), ")")) << "\n";
  return concat(out.str(), options.isQuiet ? "" : summaryOf(report) + "\n");
}

} // namespace durable::output
