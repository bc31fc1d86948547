#pragma once

#include "checks/project/wake_graph.h"
#include "checks/run/analysis.h"

/// Draws the wake graph.
namespace durable::output {

/// What one picture shows.
struct GraphPart {
  /// The Worker's name, or a stand-in for classes that no config hosts.
  std::string title;
  /// Positions in the graph's edges.
  std::vector<size_t> edges;
  /// It has a node for each entry point, and not one for each class.
  bool isDetailed = false;
};

/// The edges that start or end in these classes, and the whole of any cycle through them.
GraphPart graphPart(const WakeGraph& graph, std::string title,
                    const std::vector<const DurableClass*>& classes);
/// One part for each Worker that hosts some of the classes and has edges.
std::vector<GraphPart> graphPartsByWorker(const WakeGraph& graph,
                                          const std::vector<const DurableClass*>& classes);
/// Leaves the edges of the loops that never decay, and the parts that have some.
void keepLoops(const WakeGraph& graph, std::vector<GraphPart>& parts);

/// One diagram, without a Markdown fence. No text of the analysed code can end a label or a fence. If Mermaid
/// would refuse it, it loses arrows, those of loops last, and says so.
std::string mermaid(const Analysis& analysis, const WakeGraph& graph, const GraphPart& part);
std::string dot(const Analysis& analysis, const WakeGraph& graph, const GraphPart& part);
std::string json(const Analysis& analysis, const WakeGraph& graph, const std::vector<GraphPart>& parts);

} // namespace durable::output
