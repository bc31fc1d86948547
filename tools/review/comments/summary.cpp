#include "tools/review/comments/summary.h"

#include "checks/platform/flags.h"
#include "parsers/text.h"
#include "rules/wake/thresholds.h"
#include "tools/lib/output/formats.h"
#include "tools/lib/output/graph.h"
#include "tools/lib/output/markdown.h"
#include "tools/review/comments/deploy.h"
#include "tools/review/comments/marker.h"
#include "tools/review/comments/silencing.h"

#include <iterator>
#include <llvm/ADT/StringExtras.h>

namespace durable::review {
namespace {

using output::markdown::code;
using output::markdown::prose;
using Blocks = std::vector<std::string>;

// In bytes. With the headings and the verdict, they stay below GitHub's 65,536 characters.
constexpr size_t findingsRoom = 21'300;
constexpr size_t graphRoom = 9'000;
constexpr size_t flagsRoom = 6'000;
constexpr size_t silencingRoom = 5'000;
constexpr size_t listRoom = 2'700;

std::string section(std::string_view heading, size_t room, const Blocks& blocks) {
  return blocks.empty() ? "" : concat("\n### ", heading, "\n\n", output::markdown::within(room, blocks));
}

std::string indented(std::string_view text) {
  std::string lines;
  for (const llvm::StringRef line : llvm::split(llvm::StringRef(text).rtrim('\n'), '\n'))
    lines += concat(line.empty() ? "" : "  ", line.str(), "\n");
  return lines;
}

/// Gravest first. Naming every finding comes before the details of any.
Blocks newFindings(const Subject& subject, const std::set<const Finding*>& commented) {
  const Wording wording = subject.wordingOf(*subject.change.head);
  std::vector<const Finding*> findings = subject.change.comparison.introduced;
  output::sortGravestFirst(findings);
  Blocks blocks;
  size_t size = 0;
  for (const Finding* finding : findings)
    size += blocks.emplace_back(concat("- ", wording.placedHeadline(*finding), "\n")).size();
  for (size_t i = 0; i < findings.size() && size < findingsRoom; ++i) {
    const std::string details =
        commented.contains(findings[i])
            ? ""
            : indented(wording.details(*findings[i]) + Wording::fixCommand(*findings[i]));
    if (size + details.size() <= findingsRoom) {
      blocks[i] += details;
      size += details.size();
    }
  }
  return blocks;
}

Blocks fixedFindings(const Subject& subject) {
  Blocks blocks;
  for (const Finding* finding : subject.change.comparison.fixed)
    blocks.push_back(concat("- ", code(finding->rule), " at ",
                            subject.wordingOf(*subject.change.base).place(finding->at), "\n"));
  return blocks;
}

/// There is no total: the figures are for one object, and two findings may keep the same object awake.
Blocks costs(const Subject& subject) {
  Blocks blocks;
  for (const Finding* finding : subject.change.comparison.introduced)
    if (const std::optional<Cost>& cost = finding->cost)
      blocks.push_back(concat(
          "- ", code(finding->rule), " at ", subject.wordingOf(*subject.change.head).place(finding->at), ": ",
          prose(cost->summary() +
                (cost->multipliers.empty() ? "" : concat("; multiplied by ", listed(cost->multipliers)))),
          "\n"));
  return blocks;
}

std::string deployment(const Change& change, const Worker& worker,
                       const std::vector<std::string>& environments) {
  const std::string& name = worker.config->environments.front().workerName;
  std::vector<std::string> names;
  std::ranges::transform(environments, std::back_inserter(names), code);
  return concat("- ", name.empty() ? "Unnamed Worker" : code(name), " (",
                code(change.head->pathOf(worker.path())), ") in ", listed(names));
}

Blocks reached(const Change& change) {
  Blocks blocks;
  for (const auto& [worker, environments] : workersReachedBy(change.revisions())) {
    std::vector<std::string> names;
    std::ranges::transform(environments, std::back_inserter(names),
                           [](const config::Environment* it) { return environmentName(*it); });
    blocks.push_back(deployment(change, *worker, names) + "\n");
  }
  return blocks;
}

Blocks dateMoves(const Change& change) {
  Blocks blocks;
  for (const DateMove& move : dateMovesOf(change.revisions())) {
    std::vector<std::string> flags;
    std::ranges::transform(move.flags, std::back_inserter(flags), code);
    blocks.push_back(concat(deployment(change, *move.worker, move.environments), ": from ",
                            move.from.empty() ? "no date" : move.from, " to ", move.to,
                            move.from < move.to ? " turns on " : " turns off ",
                            flags.empty() ? "no flag" : listed(flags), ".",
                            std::max(move.from, move.to) > newestSupportedDate()
                                ? concat(" Flags after ", newestSupportedDate(), " are not known.")
                                : "",
                            "\n"));
  }
  return blocks;
}

/// One picture for each Worker with a class that has a new loop.
Blocks wakeGraphs(const Change& change) {
  if (change.comparison.introduced.empty())
    return {};
  const WakeGraph graph = rules::wakeGraphOf(change.head->analysis());
  std::vector<const DurableClass*> looping;
  for (const WakeGraph::Edge& edge : graph.edges) {
    const DurableClass* type = graph.nodes[edge.from].type;
    const auto isItsLoop = [&](const Finding* it) {
      return edge.loops.contains(it->rule) && it->className == type->name();
    };
    if (type && std::ranges::count(looping, type) == 0 &&
        std::ranges::any_of(change.comparison.introduced, isItsLoop))
      looping.push_back(type);
  }
  Blocks blocks;
  std::vector<output::GraphPart> parts = output::graphPartsByWorker(graph, looping);
  output::keepLoops(graph, parts);
  for (output::GraphPart& part : parts) {
    part.isDetailed = true;
    const std::string picture = output::mermaid(change.head->analysis(), graph, part);
    blocks.push_back(concat("In ", code(part.title), ":\n\n",
                            picture.size() < graphRoom / 2
                                ? output::markdown::fenced("mermaid", picture)
                                : "It is too large to show here; `durable-tidy graph --loops` draws it.\n",
                            "\n"));
  }
  return blocks;
}

} // namespace

std::string verdictOf(const Subject& subject) {
  const Change& change = subject.change;
  const auto& [introduced, fixed, baselined, suppressed] = change.comparison;
  const size_t silenced = change.settings ? change.settings->silenced().size() : 0;
  const auto some = [](size_t count, std::string_view what) {
    return count == 0 ? "" : concat(", ", std::to_string(count), " ", what);
  };
  const size_t others = change.head->report().findings.size() - introduced.size();
  return concat(
      introduced.empty() ? "No new findings" : counted(introduced.size(), "new finding", "new findings"),
      change.base ? concat(", ", std::to_string(fixed.size()), " fixed") : "",
      some(baselined.size(), "baselined"), some(suppressed.size(), "suppressed"),
      some(silenced, "silenced by settings"), " in ", abbreviated(change.head->commit()),
      change.base ? concat(", compared with the merge base ", abbreviated(change.base->commit())) : "", ".",
      others == 0 ? ""
                  : concat(" ",
                           counted(others, change.isExact ? "older finding is" : "other finding is",
                                   change.isExact ? "older findings are" : "other findings are"),
                           " not shown."));
}

std::string summaryOf(const Subject& subject, const std::set<const Finding*>& commented) {
  const Change& change = subject.change;
  std::string text = concat(
      Marker{subject.job}.line(), "## durable-tidy ", subject.fails ? "failed" : "passed",
      subject.scope.empty() ? "" : concat(" for ", code(subject.scope)), "\n\n", verdictOf(subject), "\n");
  for (const std::string& remark : change.remarks)
    text += concat("\n> **Note:** ", prose(remark), "\n");
  return concat(text, section("New findings", findingsRoom, newFindings(subject, commented)),
                section("What this deploy does to stored objects", listRoom, effectsOfDeploy(change)),
                section("Loosened settings", silencingRoom, loosenedSettings(subject)),
                section("Suppressions", silencingRoom, changedSuppressions(subject)),
                section("Added to the baseline", silencingRoom, baselineAdditions(subject)),
                section("Fixed", listRoom, fixedFindings(subject)),
                section("Cost of the new findings, at list prices", listRoom, costs(subject)),
                section("Wake graph", graphRoom, wakeGraphs(change)),
                section("Workers that this change reaches", listRoom, reached(change)),
                section("Compatibility date", flagsRoom, dateMoves(change)));
}

} // namespace durable::review
