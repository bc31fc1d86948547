#include "tools/lib/output/picture.h"

#include "checks/files/paths.h"
#include "parsers/text.h"

#include <iterator>
#include <llvm/ADT/StringExtras.h>
#include <map>

namespace durable::output {
namespace {

using Edge = WakeGraph::Edge;
using Lines = Picture::Lines;

constexpr size_t mostAlike = 3;

void addOnce(Lines& lines, const std::string& line) {
  if (std::ranges::count(lines, line) == 0)
    lines.push_back(line);
}

/// The first few, and a count of the rest.
Lines fewOf(Lines all, std::string_view rest) {
  if (const size_t count = all.size(); count > mostAlike + 1) {
    all.resize(mostAlike);
    all.push_back(concat(std::to_string(count - mostAlike), " more", rest));
  }
  return all;
}

class Drafter {
public:
  Drafter(const Analysis& analysis, const WakeGraph& graph, bool isDetailed)
      : analysis_(analysis), graph_(graph), isDetailed_(isDetailed) {}

  Picture draft(const std::vector<size_t>& edges) && {
    std::map<std::pair<size_t, size_t>, std::vector<const Edge*>> bundles;
    for (const size_t position : edges) {
      const Edge& edge = graph_.edges[position];
      const size_t from = boxOf(edge.from);
      const size_t to = boxOf(edge.to);
      // Every class runs its own start-up, so that is news only on a loop.
      if (isDetailed_ || edge.kind != Edge::Kind::StartUp || !edge.loops.empty())
        bundles[{from, to}].push_back(&edge);
    }
    for (const auto& [ends, bundle] : bundles)
      picture_.arrows.push_back(arrowOf(ends.first, ends.second, bundle));
    for (Picture::Box& box : picture_.boxes) {
      Lines remarks = fewOf({box.label.begin() + 1, box.label.end()}, "");
      box.label.resize(1);
      std::ranges::move(remarks, std::back_inserter(box.label));
    }
    return std::move(picture_);
  }

private:
  /// Of a class that is out of view, a node's label is the binding and the method.
  static std::pair<std::string, std::string> bindingAndMethod(const WakeGraph::Node& node) {
    const size_t dot = node.type ? std::string::npos : node.label.rfind('.');
    return dot == std::string::npos ? std::pair(std::string(), node.label)
                                    : std::pair(node.label.substr(0, dot), node.label.substr(dot + 1));
  }

  /// A callback or a timer has no name that would find it.
  static std::string nameOf(const WakeGraph::Node& node) {
    const size_t line = node.label.rfind(" at line ");
    if (line == std::string::npos)
      return node.label;
    if (node.entry && node.entry->isRoute())
      return concat("route ", node.entry->route);
    const std::string name = node.label.substr(0, line);
    return concat(node.entry && name != "callback" ? "callback " : "", name, " in ",
                  paths::name(node.at.file->path()), ":", std::to_string(node.at.begin().line));
  }

  size_t boxOf(size_t position) {
    const WakeGraph::Node& node = graph_.nodes[position];
    const std::string binding = bindingAndMethod(node).first;
    const std::string name = isDetailed_           ? nameOf(node)
                             : node.type           ? node.type->name()
                             : binding == "facets" ? "a facet"
                             : binding == "stub"   ? "an object of unknown class"
                                                   : concat("the object bound as ", binding);
    const auto [entry, isNew] = boxes_.try_emplace({node.type, name}, picture_.boxes.size());
    if (isNew)
      picture_.boxes.push_back({{name}, isDetailed_ ? node.type : nullptr});
    for (const std::string& remark : node.remarks)
      addOnce(picture_.boxes[entry->second].label, isDetailed_ ? remark : concat(nameOf(node), " ", remark));
    return entry->second;
  }

  /// "alarm in 10 s or 1 min": a line for each kind of edge.
  Lines linesOf(const std::vector<const Edge*>& edges) const {
    constexpr std::array verbs{"alarm in ", "timer every ", "calls", "each wake runs start-up first"};
    std::map<Edge::Kind, Lines> byKind;
    for (const Edge* edge : edges)
      addOnce(byKind[edge->kind], edge->kind == Edge::Kind::Call && !isDetailed_
                                      ? bindingAndMethod(graph_.nodes[edge->to]).second
                                      : edge->period);
    Lines lines;
    for (const auto& [kind, details] : byKind)
      lines.push_back(concat(
          verbs[static_cast<size_t>(kind)], kind == Edge::Kind::Call && !isDetailed_ ? " " : "",
          kind == Edge::Kind::Call ? listed(fewOf(details, "")) : llvm::join(fewOf(details, ""), " or ")));
    return lines;
  }

  Picture::Arrow arrowOf(size_t from, size_t to, const std::vector<const Edge*>& bundle) const {
    std::vector<const Edge*> looping;
    std::vector<const Edge*> decaying;
    std::set<std::string_view> rules;
    for (const Edge* edge : bundle) {
      (edge->loops.empty() ? decaying : looping).push_back(edge);
      rules.insert(edge->loops.begin(), edge->loops.end());
    }
    const std::vector<const Edge*>& leading = looping.empty() ? decaying : looping;
    const bool isStartUp =
        std::ranges::all_of(bundle, [](const Edge* it) { return it->kind == Edge::Kind::StartUp; });
    Picture::Arrow arrow{from, to, linesOf(leading), !looping.empty(), isStartUp};
    if (isStartUp)
      return arrow;
    if (isDetailed_) {
      const Edge& first = *leading[0];
      // The conditions of one way would pass for those of all.
      if (leading.size() == 1)
        std::ranges::move(fewOf(first.guards, " conditions"), std::back_inserter(arrow.label));
      arrow.label.push_back(
          concat(analysis_.display(first.at.file->path()), ":", std::to_string(first.at.begin().line),
                 leading.size() == 1 ? "" : concat(" and ", std::to_string(leading.size() - 1), " more")));
    }
    if (looping.empty())
      return arrow;
    arrow.label.push_back(concat("NEVER DECAYS: ", listed({rules.begin(), rules.end()})));
    for (const std::string& line : linesOf(decaying))
      if (std::ranges::count(arrow.label, line) == 0)
        arrow.label.push_back("also " + line);
    return arrow;
  }

  const Analysis& analysis_;
  const WakeGraph& graph_;
  bool isDetailed_;
  std::map<std::pair<const DurableClass*, std::string>, size_t> boxes_;
  Picture picture_;
};

} // namespace

Picture pictureOf(const Analysis& analysis, const WakeGraph& graph, const GraphPart& part) {
  return Drafter(analysis, graph, part.isDetailed).draft(part.edges);
}

} // namespace durable::output
