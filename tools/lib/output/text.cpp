#include "parsers/text.h"
#include "checks/fixes/edits.h"
#include "tools/lib/output/excerpts.h"
#include "tools/lib/output/formats.h"

namespace durable::output {
namespace {

Style styleOf(Severity severity) {
  return severity == Severity::Error     ? Style::Error
         : severity == Severity::Warning ? Style::Warning
                                         : Style::Note;
}

std::string heading(const Finding& finding, Painter paint) {
  return paint(styleOf(finding.severity), concat(nameOf(finding.severity), "[", finding.rule, "]"));
}

std::string environmentsOf(const Finding& finding) {
  return finding.namesEnvironments() ? printable(listed(finding.environments)) : "";
}

std::string conciseLine(const Analysis& analysis, const Finding& finding, Painter paint) {
  const std::string environments = environmentsOf(finding);
  return concat(paint(Style::Bold, printable(placeOf(analysis, finding.at))), ": ", heading(finding, paint),
                ": ", printable(finding.message),
                environments.empty() ? "" : concat(" (in ", environments, ")"));
}

std::string gutter(size_t width, std::string_view mark, Painter paint) {
  return paint(Style::Gutter, concat(std::string(width, ' '), mark));
}

/// Of a very long path only the two ends are shown: where it starts, and what goes wrong.
std::string story(const Analysis& analysis, const std::vector<Evidence>& steps, size_t width, Painter paint) {
  constexpr size_t mostSteps = 12;
  constexpr size_t firstSteps = 4;
  constexpr size_t lastSteps = 6;
  std::string out;
  const SourceFile* file = nullptr;
  std::string source;
  for (size_t i = 0; i < steps.size(); ++i) {
    if (i == firstSteps && steps.size() > mostSteps) {
      i = steps.size() - lastSteps;
      out += concat(gutter(width, "... ", paint), "steps ", std::to_string(firstSteps + 1), " to ",
                    std::to_string(i), " are left out; `--format json` lists them\n");
      file = nullptr;
    }
    const Evidence& step = steps[i];
    const std::string number = steps.size() > 1 ? concat(std::to_string(i + 1), ". ") : "";
    const Excerpt lines = excerpt(step.at, number + step.message, '-', Style::Gutter, width, paint);
    if (step.at.file != file)
      out += concat(gutter(width, "::: ", paint), printable(placeOf(analysis, step.at)), "\n");
    if (step.at.file != file || lines.source != source)
      out += lines.source;
    out += lines.mark;
    file = step.at.file;
    source = lines.source;
  }
  return out;
}

std::string inFull(const Analysis& analysis, const Finding& finding, Painter paint) {
  uint32_t lastLine = finding.at.begin().line;
  for (const Evidence& step : finding.evidence)
    lastLine = std::max(lastLine, step.at.begin().line);
  const size_t width = std::to_string(lastLine).size();
  const auto remark = [&](std::string_view kind, std::string_view message) {
    return concat(gutter(width, " = ", paint), paint(Style::Bold, concat(kind, ":")),
                  message.empty() ? "" : " ", printable(message), "\n");
  };

  std::string out =
      concat(heading(finding, paint), paint(Style::Bold, concat(": ", printable(finding.message))), "\n",
             gutter(width, "--> ", paint), printable(placeOf(analysis, finding.at)), "\n",
             gutter(width, " |", paint), "\n");
  if (!finding.at.file->text().empty()) {
    const Excerpt fault = excerpt(finding.at, finding.label, '^', styleOf(finding.severity), width, paint);
    out += concat(fault.source, fault.mark, gutter(width, " |", paint), "\n");
  }
  if (!finding.evidence.empty())
    out += concat(story(analysis, finding.evidence, width, paint), gutter(width, " |", paint), "\n");
  if (const std::string environments = environmentsOf(finding); !environments.empty())
    out += remark("environments", environments);
  if (finding.cost)
    out += remark("cost", finding.cost->describe());
  for (const Fix& fix : finding.fixes)
    out += remark(&fix == fixes::preferredFix(finding, false)  ? "--fix"
                  : &fix == fixes::preferredFix(finding, true) ? "--fix --unsafe-fixes"
                                                               : "or, in an editor",
                  fix.title);
  return concat(out, remark("help", finding.help), "\n");
}

} // namespace

/// Notes come first, so that what matters is next to the prompt.
std::string text(const Analysis& analysis, const Report& report, TextOptions options) {
  constexpr size_t mostNotes = 10;
  std::string out;
  size_t notes = 0;
  for (const Finding& finding : report.findings)
    if (finding.severity == Severity::Note && (++notes <= mostNotes || options.allNotes))
      out += concat(conciseLine(analysis, finding, options.paint), "\n");
  if (notes > mostNotes && !options.allNotes)
    out += concat("... and ", counted(notes - mostNotes, "more note", "more notes"),
                  "; `--format concise` lists them all\n");
  if (notes > 0)
    out += "\n";
  std::string_view example;
  for (const Finding& finding : report.findings)
    if (finding.severity != Severity::Note) {
      out += inFull(analysis, finding, options.paint);
      example = finding.rule;
    }
  if (!example.empty())
    out += concat("For more about a rule, run `durable-tidy explain ", example, "`.\n");
  return concat(out, options.paint(Style::Bold, summaryOf(report)), "\n");
}

std::string concise(const Analysis& analysis, const Report& report, Painter paint) {
  std::string out;
  for (const Finding& finding : report.findings)
    out += concat(conciseLine(analysis, finding, paint), "; ", paint(Style::Help, "help"), ": ",
                  printable(finding.help), "\n");
  return concat(out, summaryOf(report), "\n");
}

} // namespace durable::output
