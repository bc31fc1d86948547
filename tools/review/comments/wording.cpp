#include "tools/review/comments/wording.h"

#include "parsers/text.h"
#include "tools/lib/output/markdown.h"
#include "tools/lib/output/uri.h"

namespace durable::review {
namespace {

using output::markdown::code;
using output::markdown::prose;

std::string title(const Finding& finding) {
  return concat("**", nameOf(finding.severity), "** ", code(finding.rule));
}

} // namespace

std::string Wording::place(Location at) const {
  const std::string path = revision_.pathOf(at);
  const std::string line = std::to_string(at.begin().line);
  std::string label = code(concat(path, ":", line));
  if (filesUrl_.empty())
    return label;
  return concat("[", label, "](", filesUrl_, "/", revision_.commit(), "/", output::percentEncoded(path), "#L",
                line, ")");
}

std::string Wording::headline(const Finding& finding) {
  return concat(title(finding), ": ", prose(finding.message));
}

std::string Wording::placedHeadline(const Finding& finding) const {
  return concat(title(finding), " at ", place(finding.at), ": ", prose(finding.message));
}

std::string Wording::details(const Finding& finding) const {
  constexpr size_t evidenceRoom = 16'000;
  std::vector<std::string> steps;
  for (const Evidence& step : finding.evidence)
    steps.push_back(
        concat(std::to_string(steps.size() + 1), ". ", place(step.at), ": ", prose(step.message), "\n"));
  std::string text = steps.empty() ? "" : concat("\n", output::markdown::within(evidenceRoom, steps));
  if (finding.namesEnvironments())
    text += concat("\n**Environments:** ", prose(listed(finding.environments)), "\n");
  if (finding.cost)
    text += concat("\n**Cost:** ", prose(finding.cost->describe()), "\n");
  return concat(text, "\n**Help:** ", prose(finding.help), "\n");
}

std::string Wording::fixCommand(const Finding& finding) {
  if (finding.fixes.empty())
    return "";
  const Fix& fix = finding.fixes.front();
  return concat("\n**Fix:** ", prose(fix.title), ", with `durable-tidy --fix",
                fix.isSafe ? "" : " --unsafe-fixes", "`\n");
}

} // namespace durable::review
