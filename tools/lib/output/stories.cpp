#include "tools/lib/output/stories.h"

#include "parsers/text.h"
#include "tools/lib/output/excerpts.h"
#include "tools/lib/output/formats.h"

namespace durable::output {
namespace {

/// "steps 2 to 4 are", of positions from `first` up to `end`.
std::string stepsAre(size_t first, size_t end) {
  return end == first + 1 ? concat("step ", std::to_string(end), " is")
                          : concat("steps ", std::to_string(first + 1), " to ", std::to_string(end), " are");
}

} // namespace

std::string gutter(size_t width, std::string_view mark, Painter paint) {
  return paint(Style::Gutter, concat(std::string(width, ' '), mark));
}

std::pair<size_t, const Finding*> StoryTeller::sharedRun(const Finding& finding, size_t first) const {
  const Finding* other = nullptr;
  size_t count = 0;
  for (const Evidence& step : std::span(finding.evidence).subspan(first)) {
    const auto found = drawn_.find({step.at, step.message});
    if (found == drawn_.end() || found->second == &finding || (other && found->second != other))
      break;
    other = found->second;
    ++count;
  }
  // One step is quicker to read again than to look up, unless the two findings are on one line.
  const bool isBeside =
      other && other->at.file == finding.at.file && other->at.begin().line == finding.at.begin().line;
  return {count > 1 || isBeside ? count : 0, other};
}

/// Of a very long path only the two ends are shown: where it starts, and what goes wrong.
std::string StoryTeller::tell(const Finding& finding, size_t gutterWidth) {
  constexpr size_t mostSteps = 12;
  constexpr size_t firstSteps = 4;
  constexpr size_t lastSteps = 6;
  const std::vector<Evidence>& steps = finding.evidence;
  std::string out;
  const SourceFile* file = nullptr;
  std::string source;
  for (size_t i = 0; i < steps.size();) {
    const auto skipTo = [&](size_t end, std::string_view where) {
      out += concat(gutter(gutterWidth, "... ", paint_), stepsAre(i, end), " ", where, "\n");
      file = nullptr;
      i = end;
    };
    if (const auto [count, other] = sharedRun(finding, i); count > 0) {
      skipTo(i + count, concat("shown below, under ", ticked(other->rule), " at ",
                               printable(placeOf(analysis_, other->at))));
      continue;
    }
    if (steps.size() > mostSteps && i >= firstSteps && i < steps.size() - lastSteps) {
      skipTo(steps.size() - lastSteps, "left out; `--format json` lists them");
      continue;
    }
    const Evidence& step = steps[i++];
    drawn_.try_emplace({step.at, step.message}, &finding);
    const std::string number = steps.size() > 1 ? concat(std::to_string(i), ". ") : "";
    const Excerpt lines = excerpt(step.at, number + step.message, '-', Style::Gutter, gutterWidth, paint_);
    if (step.at.file != file)
      out += concat(gutter(gutterWidth, "::: ", paint_), printable(placeOf(analysis_, step.at)), "\n");
    if (step.at.file != file || lines.source != source)
      out += lines.source;
    out += lines.mark;
    file = step.at.file;
    source = lines.source;
  }
  return out;
}

} // namespace durable::output
