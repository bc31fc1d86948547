#include "tools/lib/output/graph.h"

#include <map>
#include <set>

namespace durable::output {

GraphPart graphPart(const WakeGraph& graph, std::string title,
                    const std::vector<const DurableClass*>& classes) {
  const auto touches = [&](size_t edge) {
    return std::ranges::count(classes, graph.nodes[graph.edges[edge].from].type) +
               std::ranges::count(classes, graph.nodes[graph.edges[edge].to].type) >
           0;
  };
  std::set<size_t> edges;
  for (size_t edge = 0; edge < graph.edges.size(); ++edge)
    if (touches(edge))
      edges.insert(edge);
  for (const std::vector<size_t>& cycle : graph.cycles)
    if (std::ranges::any_of(cycle, touches))
      edges.insert(cycle.begin(), cycle.end());
  return {std::move(title), {edges.begin(), edges.end()}};
}

std::vector<GraphPart> graphPartsByWorker(const WakeGraph& graph,
                                          const std::vector<const DurableClass*>& classes) {
  struct Group {
    std::string title = "no Wrangler config";
    std::vector<const DurableClass*> classes;
  };
  std::map<std::string, Group> byConfig;
  for (const DurableClass* type : classes) {
    for (const Hosting* hosting : type->hostings) {
      Group& group = byConfig[hosting->worker->path()];
      if (group.classes.empty())
        group.title =
            hosting->environment->workerName.empty() ? "unnamed Worker" : hosting->environment->workerName;
      group.classes.push_back(type);
    }
    if (type->hostings.empty())
      byConfig[""].classes.push_back(type);
  }
  std::vector<GraphPart> parts;
  for (const auto& entry : byConfig)
    if (GraphPart part = graphPart(graph, entry.second.title, entry.second.classes); !part.edges.empty())
      parts.push_back(std::move(part));
  return parts;
}

void keepLoops(const WakeGraph& graph, std::vector<GraphPart>& parts) {
  for (GraphPart& part : parts)
    std::erase_if(part.edges, [&](size_t edge) { return graph.edges[edge].loops.empty(); });
  std::erase_if(parts, [](const GraphPart& part) { return part.edges.empty(); });
}

} // namespace durable::output
