#include "parsers/text.h"
#include "checks/fixes/edits.h"
#include "tools/lib/output/excerpts.h"
#include "tools/lib/output/formats.h"
#include "tools/lib/output/stories.h"

#include <llvm/ADT/StringExtras.h>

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
  const bool isPriced = finding.cost && (finding.cost->bill || finding.cost->objects);
  return concat(paint(Style::Bold, printable(placeOf(analysis, finding.at))), ": ", heading(finding, paint),
                ": ", printable(finding.message),
                environments.empty() ? "" : concat(" (in ", environments, ")"),
                isPriced ? concat("; cost: ", finding.cost->summary()) : "");
}

std::string inFull(const Analysis& analysis, const Finding& finding, StoryTeller& stories, Painter paint) {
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
    out += concat(stories.tell(finding, width), gutter(width, " |", paint), "\n");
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

/// Its rule and message, without the names and numbers.
std::string patternOf(const Finding& note) {
  std::string pattern(note.rule);
  bool isTicked = false;
  for (const char c : note.message) {
    isTicked = isTicked != (c == '`');
    if (!isTicked && !llvm::isDigit(c))
      pattern += c;
  }
  return pattern;
}

/// A note that repeats is one line with a count, and past a few lines the rest are only counted.
std::string notesOf(const Analysis& analysis, const Report& report, TextOptions options) {
  constexpr size_t mostLines = 10;
  std::vector<std::pair<const Finding*, size_t>> groups;
  std::map<std::string, size_t> positions;
  size_t total = 0;
  for (const Finding& finding : report.findings) {
    if (finding.severity != Severity::Note)
      continue;
    const size_t position = options.allNotes
                                ? groups.size()
                                : positions.try_emplace(patternOf(finding), groups.size()).first->second;
    ++(position == groups.size() ? groups.emplace_back(&finding, 0) : groups[position]).second;
    ++total;
  }
  if (!options.allNotes) {
    std::ranges::stable_sort(groups, std::greater(), [](const auto& it) { return it.second; });
    groups.resize(std::min(groups.size(), mostLines));
  }
  std::string out;
  size_t rest = total;
  for (const auto& [note, count] : groups) {
    out += concat(conciseLine(analysis, *note, options.paint),
                  count == 1 ? ""
                             : options.paint(Style::Bold,
                                             concat(" (and ", std::to_string(count - 1), " more like it)")),
                  "\n");
    rest -= count;
  }
  if (rest > 0)
    out +=
        concat("... and ", counted(rest, "more note", "more notes"), "; `--format concise` lists them all\n");
  else if (groups.size() < total)
    out += "`--format concise` lists every note.\n";
  return total == 0 ? "" : out + "\n";
}

bool isMilder(const Finding& one, const Finding& other) {
  const auto weightOf = [](const Finding& it) {
    const Cost cost = it.cost.value_or(Cost());
    return std::tuple(it.severity, cost.weight(), cost.gigabyteSecondsEach.value_or(0), it.cost.has_value());
  };
  return weightOf(one) < weightOf(other);
}

} // namespace

void sortGravestFirst(std::vector<const Finding*>& findings) {
  std::ranges::stable_sort(findings, [](const Finding* a, const Finding* b) { return isMilder(*b, *a); });
}

/// The mildest come first, so that what matters most is next to the prompt.
std::string text(const Analysis& analysis, const Report& report, TextOptions options) {
  std::vector<const Finding*> faults;
  for (const Finding& finding : report.findings)
    if (finding.severity != Severity::Note)
      faults.push_back(&finding);
  std::ranges::stable_sort(faults, [](const Finding* a, const Finding* b) { return isMilder(*a, *b); });
  std::vector<std::string> parts(faults.size());
  StoryTeller stories(analysis, options.paint);
  for (size_t i = faults.size(); i-- > 0;)
    parts[i] = inFull(analysis, *faults[i], stories, options.paint);

  std::string out = notesOf(analysis, report, options) + llvm::join(parts, "");
  if (options.isQuiet)
    return out;
  if (!faults.empty())
    out += concat("For more about a rule, run `durable-tidy explain ", faults.back()->rule, "`.\n");
  return concat(out, options.paint(Style::Bold, summaryOf(report)), "\n");
}

std::string concise(const Analysis& analysis, const Report& report, Painter paint) {
  std::string out;
  for (const Finding& finding : report.findings)
    out += concat(conciseLine(analysis, finding, paint), "; ", paint(Style::Help, "help"), ": ",
                  printable(finding.help), "\n");
  return out;
}

} // namespace durable::output
