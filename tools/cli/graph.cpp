#include "tools/cli/graph.h"

#include "tools/lib/output/graph.h"

#include "parsers/text.h"
#include "rules/wake/thresholds.h"
#include "tools/lib/output/formats.h"
#include "tools/lib/output/terminal.h"

#include <cctype>

namespace durable::cli {

ExitStatus runGraph(const GraphOptions& options, Host& host) {
  requireChoice("--format", options.format, {"mermaid", "dot", "json"});
  if (options.isDetailed && options.format == "json")
    throw UsageError("--format json always has every entry point, so it cannot be used with --detail");
  const auto analysis = analyse(options.request, host);
  const bool picksClass = !options.className.empty();
  const auto classes = picksClass ? classesNamed(*analysis, options.className) : analysis->classes();
  const WakeGraph wakes = rules::wakeGraphOf(*analysis);
  auto parts = picksClass ? std::vector{output::graphPart(wakes, options.className, classes)}
                          : output::graphPartsByWorker(wakes, classes);
  if (options.onlyLoops)
    output::keepLoops(wakes, parts);
  for (output::GraphPart& part : parts)
    part.isDetailed = options.isDetailed;

  if (options.format == "json") {
    host.out << output::json(*analysis, wakes, parts);
  } else if (options.format == "dot") {
    for (const output::GraphPart& part : parts.empty() ? std::vector<output::GraphPart>(1) : parts)
      host.out << output::dot(*analysis, wakes, part);
  } else if (parts.size() <= 1) {
    host.out << output::mermaid(*analysis, wakes, parts.empty() ? output::GraphPart() : parts[0]);
  } else {
    // A Mermaid file holds one diagram, so several go in Markdown.
    for (const output::GraphPart& part : parts) {
      std::string title = part.title;
      std::ranges::replace_if(
          title, [](char c) { return !std::isalnum(static_cast<unsigned char>(c)) && c != ' '; }, '-');
      host.out << "## " << title << "\n\n```mermaid\n"
               << output::mermaid(*analysis, wakes, part) << "```\n\n";
    }
  }

  for (const DurableClass* type : classes)
    if (!type->exceededLimit().empty())
      host.err << output::printable(concat(ticked(type->name()), " was not analysed: it passed the limit of ",
                                           type->exceededLimit()))
               << ".\n";
  std::set<size_t> edges;
  for (const output::GraphPart& part : parts)
    edges.insert(part.edges.begin(), part.edges.end());
  const auto looping =
      std::ranges::count_if(edges, [&](size_t edge) { return !wakes.edges[edge].loops.empty(); });
  host.err << counted(edges.size(), "edge", "edges") << " in " << counted(classes.size(), "class", "classes")
           << "; " << looping << " on a loop that never decays.\n";
  return Clean;
}

} // namespace durable::cli
