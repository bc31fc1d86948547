#include "tools/lib/output/json.h"
#include "tools/lib/output/formats.h"
#include "tools/lib/output/graph.h"
#include "tools/lib/output/page.h"

#include <cmath>
#include <nlohmann/json.hpp>

namespace durable::output {
namespace {

using Json = nlohmann::ordered_json;

void addPlace(Json& object, const Analysis& analysis, Location at) {
  object["path"] = analysis.display(at.file->path());
  object["line"] = at.begin().line;
  object["column"] = at.begin().column;
  object["endLine"] = at.end().line;
  object["endColumn"] = at.end().column;
}

Json toJson(const Cost& cost) {
  const auto figure = [](std::optional<double> amount) { return amount ? Json(rounded(*amount)) : Json(); };
  Json object{{"summary", cost.summary()},
              {"wakesPerDay", figure(cost.wakesPerDay)},
              {"gbSecondsPerMonth", figure(cost.gigabyteSecondsPerMonth)},
              {"dollarsPerMonth", figure(cost.dollarsPerMonth)},
              {"gbSecondsEach", figure(cost.gigabyteSecondsEach)},
              {"assumptions", cost.assumptions},
              {"multipliers", cost.multipliers},
              {"pricesAsOf", prices::asOf}};
  if (cost.objects)
    object["objects"] = *cost.objects;
  if (cost.bill)
    object["bill"] = {{"dollars", rounded(cost.bill->dollars)},
                      {"dollarsPerMonth", rounded(cost.bill->dollarsPerMonth)},
                      {"period", cost.bill->period},
                      {"classes", cost.bill->classes}};
  return object;
}

Json toJson(const Analysis& analysis, const Fix& fix) {
  Json edits = Json::array();
  for (const Edit& edit : fix.edits) {
    Json& entry = edits.emplace_back();
    addPlace(entry, analysis, edit.at);
    entry["text"] = edit.text;
  }
  return {{"title", fix.title}, {"safe", fix.isSafe}, {"edits", edits}};
}

Json toJson(const Analysis& analysis, const Finding& finding) {
  Json object{{"rule", finding.rule},
              {"severity", nameOf(finding.severity)},
              {"message", finding.message},
              {"help", finding.help}};
  addPlace(object, analysis, finding.at);
  object["class"] = orNull(finding.className);
  object["environments"] = finding.environments;
  object["fingerprint"] = finding.fingerprint;
  object["cost"] = finding.cost ? toJson(*finding.cost) : Json();
  object["fixes"] = Json::array();
  for (const Fix& fix : finding.fixes)
    object["fixes"].push_back(toJson(analysis, fix));
  object["evidence"] = Json::array();
  for (const Evidence& step : finding.evidence) {
    Json& entry = object["evidence"].emplace_back();
    addPlace(entry, analysis, step.at);
    entry["message"] = step.message;
  }
  return object;
}

} // namespace

std::string printed(const Json& document) {
  return document.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

double rounded(double amount) {
  return std::round(amount * 1e6) / 1e6;
}

Json orNull(std::string_view text) {
  return text.empty() ? Json() : Json(text);
}

Json findingsAsJson(const Analysis& analysis, std::span<const Finding> findings) {
  Json list = Json::array();
  for (const Finding& finding : findings)
    list.push_back(toJson(analysis, finding));
  return list;
}

std::string json(const Analysis& analysis, const Report& report) {
  const Summary& summary = report.summary;
  const Json document{{"version", 1},
                      {"findings", findingsAsJson(analysis, report.findings)},
                      {"summary",
                       {{"workers", summary.workers},
                        {"classes", summary.classes},
                        {"files", summary.files},
                        {"suppressed", summary.suppressed}}}};
  return printed(document);
}

std::string json(RuleList rules) {
  Json list = Json::array();
  for (const Rule* rule : rules) {
    Json thresholds = Json::object();
    for (const auto& [name, value] : rule->thresholds)
      thresholds[std::string(name)] = value;
    list.push_back({{"name", rule->name},
                    {"severity", nameOf(rule->severity)},
                    {"optIn", rule->optIn},
                    {"summary", rule->summary},
                    {"thresholds", thresholds},
                    {"explanation", standalonePage(*rule)}});
  }
  return printed(Json{{"version", 1}, {"rules", list}});
}

std::string json(const Analysis& analysis, const WakeGraph& graph, const std::vector<GraphPart>& parts) {
  constexpr std::array kinds{"alarm", "timer", "call", "start-up"};
  Json workers = Json::array();
  for (const GraphPart& part : parts) {
    Json worker{{"name", part.title}, {"nodes", Json::array()}, {"edges", Json::array()}};
    for (const size_t id : graph.nodesOf(part.edges)) {
      const WakeGraph::Node& node = graph.nodes[id];
      Json item{{"id", id},
                {"class", node.type ? Json(node.type->name()) : Json()},
                {"name", node.label},
                {"remarks", node.remarks}};
      addPlace(item, analysis, node.at);
      worker["nodes"].push_back(std::move(item));
    }
    for (const size_t position : part.edges) {
      const WakeGraph::Edge& edge = graph.edges[position];
      Json item{{"from", edge.from},
                {"to", edge.to},
                {"kind", kinds[static_cast<size_t>(edge.kind)]},
                {"period", orNull(edge.period)},
                {"periodMs", edge.periodMs ? Json(*edge.periodMs) : Json()},
                {"guards", edge.guards},
                {"neverDecays", !edge.loops.empty()},
                {"rules", edge.loops}};
      addPlace(item, analysis, edge.at);
      worker["edges"].push_back(std::move(item));
    }
    workers.push_back(std::move(worker));
  }
  return printed(Json{{"version", 1}, {"workers", workers}});
}

} // namespace durable::output
