#pragma once

#include "checks/run/analysis.h"
#include "tools/lib/output/terminal.h"

/// Each format renders the same sorted list.
namespace durable::output {

struct TextOptions {
  Painter paint;
  /// Otherwise notes that are alike share a line, and only a few lines are printed.
  bool allNotes = false;
  /// Nothing but the findings is printed.
  bool isQuiet = false;
};

std::vector<std::string_view> formatNames();
/// The format must be one of `formatNames`.
std::string render(std::string_view format, const Analysis& analysis, const Report& report,
                   TextOptions options);

std::string text(const Analysis& analysis, const Report& report, TextOptions options);
/// One line a finding.
std::string concise(const Analysis& analysis, const Report& report, Painter paint);
std::string json(const Analysis& analysis, const Report& report);
std::string json(RuleList rules);
/// SARIF 2.1.0.
std::string sarif(const Analysis& analysis, const Report& report);
/// GitHub Actions annotations, one line a finding, with paths relative to `folder`.
std::string annotations(const Analysis& analysis, std::span<const Finding> findings, std::string_view folder);
/// GitLab's Code Quality report.
std::string codeQuality(const Analysis& analysis, const Report& report);
/// How many findings each rule has. The format is "text", "concise" or "json".
std::string statistics(std::string_view format, const Report& report, TextOptions options);
/// What the analysis believes about a class.
std::string dump(const Analysis& analysis, const DurableClass& type);

/// By severity, and then by cost.
void sortGravestFirst(std::vector<const Finding*>& findings);
/// "src/room.ts:12:5".
std::string placeOf(const Analysis& analysis, Location at);
/// What was found and what was analysed, as one line.
std::string summaryOf(const Report& report);

} // namespace durable::output
