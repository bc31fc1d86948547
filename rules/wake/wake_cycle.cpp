#include "checks/project/wake_graph.h"
#include "checks/report/costs.h"
#include "checks/report/rule.h"
#include "parsers/text.h"

namespace durable::rules {
namespace {

using Edge = WakeGraph::Edge;

void checkWakeCycle(const Project& project, Context& context) {
  const WakeGraph graph = wakeCyclesOf(project);
  for (const std::vector<size_t>& cycle : graph.cycles) {
    const DurableClass& first = *graph.nodes[graph.edges[cycle[0]].from].type;
    Finding finding{.at = graph.edges[cycle.back()].at,
                    .label = concat("leads back to ", ticked(first.name())),
                    .help = "make one of these calls or alarms depend on remaining work",
                    .className = first.name()};
    Story story;
    std::vector<std::string> classes;
    std::optional<double> period = 0;
    for (const size_t part : cycle) {
      const Edge& edge = graph.edges[part];
      const WakeGraph::Node& to = graph.nodes[edge.to];
      if (std::ranges::count(classes, ticked(graph.nodes[edge.from].type->name())) == 0)
        classes.push_back(ticked(graph.nodes[edge.from].type->name()));
      if (edge.kind == Edge::Kind::StartUp)
        continue;
      story.reaching(edge.via).at(edge.via.step(), edge.kind == Edge::Kind::Call
                                                       ? concat("calls ", ticked(to.type->name()))
                                                       : concat("sets an alarm in ", edge.period));
      if (edge.kind == Edge::Kind::Alarm) {
        period = period && edge.periodMs ? std::optional(*period + *edge.periodMs) : std::nullopt;
        finding.overrule("endless-alarm", edge.via.path);
      }
    }
    finding.message = concat(listed(classes), " wake each other ",
                             period ? concat("every ", describeDuration(*period), " ") : "",
                             "for ever, and nothing on the way looks for remaining work");
    finding.evidence = story;
    finding.cost = costFor(project, first, Cost::waking(period));
    finding.cost->multipliers.emplace_back("the other objects on the cycle");
    context.report(std::move(finding));
  }
}

} // namespace

Rule wakeCycle() {
  return {.name = "wake-cycle",
          .summary = "Objects keep waking each other with no work to do.",
          .checkProject = checkWakeCycle};
}

} // namespace durable::rules
