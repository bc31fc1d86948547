#include "tools/lib/output/graph.h"

#include "parsers/text.h"
#include "tools/lib/output/formats.h"

#include <iterator>

namespace durable::output {
namespace {

using Edge = WakeGraph::Edge;
using Lines = std::vector<std::string>;

constexpr std::string_view loopColour = "#d1242f";

/// The nodes of a part, grouped by class in the order that they are first met.
std::vector<std::pair<const DurableClass*, std::vector<size_t>>> nodesByClass(const WakeGraph& graph,
                                                                              const GraphPart& part) {
  std::vector<std::pair<const DurableClass*, std::vector<size_t>>> groups;
  for (const size_t node : graph.nodesOf(part.edges)) {
    const DurableClass* type = graph.nodes[node].type;
    auto group = std::ranges::find_if(groups, [&](const auto& it) { return it.first == type; });
    (group == groups.end() ? groups.emplace_back(type, std::vector<size_t>()) : *group)
        .second.push_back(node);
  }
  return groups;
}

Lines labelOf(const WakeGraph::Node& node) {
  Lines lines{node.label};
  std::ranges::copy(node.remarks, std::back_inserter(lines));
  return lines;
}

Lines labelOf(const Analysis& analysis, const Edge& edge) {
  constexpr size_t mostGuards = 3;
  constexpr std::array verbs{"alarm in ", "every ", "calls", "each wake runs this first"};
  Lines lines{concat(verbs[static_cast<size_t>(edge.kind)], edge.period)};
  for (size_t i = 0; i < std::min(edge.guards.size(), mostGuards); ++i)
    lines.push_back(edge.guards[i]);
  if (edge.guards.size() > mostGuards)
    lines.push_back(
        concat("and ", counted(edge.guards.size() - mostGuards, "more condition", "more conditions")));
  if (edge.kind == Edge::Kind::StartUp)
    return lines;
  lines.push_back(concat(analysis.display(edge.at.file->path()), ":", std::to_string(edge.at.begin().line)));
  if (!edge.loops.empty())
    lines.push_back(concat("NEVER DECAYS: ", listed({edge.loops.begin(), edge.loops.end()})));
  return lines;
}

std::string mermaidText(const Lines& lines) {
  std::string text;
  for (const std::string& line : lines) {
    text += text.empty() ? "" : "<br>";
    for (const char c : printable(line))
      text +=
          contains("\"#$%&*;<>@[\\]`{|}~", {&c, 1}) ? concat("#", std::to_string(c), ";") : std::string(1, c);
  }
  return concat("\"", text, "\"");
}

std::string dotText(const Lines& lines) {
  std::string text;
  for (const std::string& line : lines) {
    text += text.empty() ? "" : "\\n";
    for (const char c : printable(line))
      text += c == '&' ? "&amp;" : concat(c == '"' || c == '\\' ? "\\" : "", std::string(1, c));
  }
  return concat("\"", text, "\"");
}

std::string idOf(size_t node) {
  return concat("n", std::to_string(node));
}

} // namespace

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

std::string mermaid(const Analysis& analysis, const WakeGraph& graph, const GraphPart& part) {
  std::string out = "flowchart LR\n";
  for (const auto& [type, nodes] : nodesByClass(graph, part)) {
    if (type)
      out += concat("  subgraph c", std::to_string(nodes[0]), "[", mermaidText({type->name()}), "]\n");
    for (const size_t node : nodes)
      out += concat(type ? "    " : "  ", idOf(node), "[", mermaidText(labelOf(graph.nodes[node])), "]\n");
    out += type ? "  end\n" : "";
  }
  std::string looping;
  for (size_t i = 0; i < part.edges.size(); ++i) {
    const Edge& edge = graph.edges[part.edges[i]];
    const std::string_view arrow = !edge.loops.empty()                ? " ==>|"
                                   : edge.kind == Edge::Kind::StartUp ? " -.->|"
                                                                      : " -->|";
    out +=
        concat("  ", idOf(edge.from), arrow, mermaidText(labelOf(analysis, edge)), "| ", idOf(edge.to), "\n");
    if (!edge.loops.empty())
      looping += concat(looping.empty() ? "" : ",", std::to_string(i));
  }
  return looping.empty()
             ? out
             : concat(out, "  linkStyle ", looping, " stroke:", loopColour, ",stroke-width:3px\n");
}

std::string dot(const Analysis& analysis, const WakeGraph& graph, const GraphPart& part) {
  std::string out = concat("digraph ", dotText({part.title}), " {\n  rankdir=LR;\n  node [shape=box];\n");
  for (const auto& [type, nodes] : nodesByClass(graph, part)) {
    if (type)
      out += concat("  subgraph cluster_", std::to_string(nodes[0]),
                    " {\n    label=", dotText({type->name()}), ";\n");
    for (const size_t node : nodes)
      out +=
          concat(type ? "    " : "  ", idOf(node), " [label=", dotText(labelOf(graph.nodes[node])), "];\n");
    out += type ? "  }\n" : "";
  }
  for (const size_t position : part.edges) {
    const Edge& edge = graph.edges[position];
    out += concat("  ", idOf(edge.from), " -> ", idOf(edge.to), " [label=", dotText(labelOf(analysis, edge)),
                  edge.kind == Edge::Kind::StartUp ? ", style=dashed" : "",
                  edge.loops.empty() ? "" : concat(", color=\"", loopColour, "\", penwidth=3"), "];\n");
  }
  return out + "}\n";
}

} // namespace durable::output
