#include "tools/lsp/features/answers.h"

#include "parsers/text.h"
#include "rules/wake/thresholds.h"
#include "tools/lib/output/graph.h"
#include "tools/lsp/features/actions.h"
#include "tools/lsp/features/hover.h"

#include <nlohmann/json.hpp>

namespace durable::lsp {
namespace {

Json toJson(Range range) {
  const auto position = [](Point point) {
    return Json{{"line", point.line}, {"character", point.character}};
  };
  return {{"start", position(range.start)}, {"end", position(range.end)}};
}

/// Null if the finding's text has been deleted.
Json toJson(const Workspace& workspace, const Finding& finding) {
  constexpr std::array protocolSeverities{3, 2, 1};
  const std::optional<Spot> spot = workspace.spotOf(finding.at);
  if (!spot)
    return {};
  Json related = Json::array();
  for (const Evidence& step : finding.evidence)
    if (const std::optional<Spot> place = workspace.spotOf(step.at))
      related.push_back(
          {{"location", {{"uri", place->uri}, {"range", toJson(place->range)}}}, {"message", step.message}});
  return {
      {"range", toJson(spot->range)}, {"severity", protocolSeverities[static_cast<size_t>(finding.severity)]},
      {"code", finding.rule},         {"source", "durable-tidy"},
      {"message", finding.message},   {"relatedInformation", std::move(related)}};
}

Json toJson(const Workspace& workspace, const Client& client, const std::vector<Edit>& edits) {
  std::map<std::string_view, Json> byPath;
  for (const Edit& edit : edits)
    byPath[edit.at.file->path()].push_back(
        {{"range", toJson(workspace.spotOf(edit.at)->range)}, {"newText", edit.text}});
  Json result;
  for (auto& [path, changes] : byPath) {
    const std::string uri = workspace.uriFor(path);
    const Document* open = workspace.document(path);
    if (client.checksVersions)
      result["documentChanges"].push_back(
          {{"textDocument", {{"uri", uri}, {"version", open ? Json(open->version()) : Json()}}},
           {"edits", std::move(changes)}});
    else
      result["changes"][uri] = std::move(changes);
  }
  return result;
}

bool isWanted(const Action& action, const Json& only) {
  return !only.is_array() || std::any_of(only.begin(), only.end(), [&](const Json& kind) {
    const std::string prefix = kind.get<std::string>();
    return prefix.empty() || concat(action.kind, ".").starts_with(prefix + ".");
  });
}

std::vector<const DurableClass*> classesUsing(const Analysis& analysis, std::string_view path) {
  std::vector<const DurableClass*> classes = analysis.classes();
  std::erase_if(classes, [&](const DurableClass* type) {
    return std::ranges::none_of(type->modules(),
                                [&](const ir::Module* it) { return it->file->path() == path; }) &&
           std::ranges::none_of(type->hostings,
                                [&](const Hosting* it) { return it->worker->path() == path; });
  });
  return classes;
}

} // namespace

Point pointFrom(const Json& position) {
  const auto count = [&](const char* key) {
    if (!position.at(key).is_number_unsigned())
      throw ProtocolError(ErrorCode::InvalidParams, concat(ticked(key), " must be a whole number from 0"));
    return static_cast<uint32_t>(std::min<uint64_t>(position.at(key).get<uint64_t>(), INT32_MAX));
  };
  return {count("line"), count("character")};
}

Range rangeFrom(const Json& range) {
  const Point start = pointFrom(range.at("start"));
  const Point end = pointFrom(range.at("end"));
  return {std::min(start, end), std::max(start, end)};
}

std::string pathFrom(const Json& params) {
  return pathOf(params.at("textDocument").at("uri").get<std::string>());
}

Json diagnosticsIn(const Workspace& workspace, std::string_view path) {
  Json diagnostics = Json::array();
  for (const Finding* finding : workspace.findingsIn(path))
    if (Json diagnostic = toJson(workspace, *finding); !diagnostic.is_null())
      diagnostics.push_back(std::move(diagnostic));
  return diagnostics;
}

Json hoverResult(const Workspace& workspace, const Client& client, const Json& params) {
  const std::optional<Hover> hover =
      hoverAt(workspace, pathFrom(params), pointFrom(params.at("position")), client.rendersMarkdown);
  if (!hover)
    return {};
  return {{"contents", {{"kind", client.rendersMarkdown ? "markdown" : "plaintext"}, {"value", hover->text}}},
          {"range", toJson(hover->range)}};
}

Json codeActionResult(const Workspace& workspace, const Client& client, const Json& params) {
  Json actions = Json::array();
  for (const Action& action : actionsAt(workspace, pathFrom(params), rangeFrom(params.at("range")))) {
    if (!isWanted(action, lookUp(params, "context.only")))
      continue;
    Json entry{{"title", action.title},
               {"kind", action.kind},
               {"isPreferred", action.isPreferred},
               {"edit", toJson(workspace, client, action.edits)}};
    if (action.finding)
      entry["diagnostics"].push_back(toJson(workspace, *action.finding));
    actions.push_back(std::move(entry));
  }
  return actions;
}

Json wakeGraphResult(const Workspace& workspace, const Client& /*client*/, const Json& params) {
  const std::string path = lookUp(params, "textDocument").is_null() ? "" : pathFrom(params);
  const std::vector<const Analysis*> analyses = workspace.analyses();
  const bool isNarrowed =
      std::ranges::any_of(analyses, [&](const Analysis* it) { return !classesUsing(*it, path).empty(); });
  Json diagrams = Json::array();
  for (const Analysis* analysis : analyses) {
    const WakeGraph graph = rules::wakeGraphOf(*analysis);
    for (output::GraphPart& part : output::graphPartsByWorker(
             graph, isNarrowed ? classesUsing(*analysis, path) : analysis->classes())) {
      // An editor has no way to ask for detail, so it gets it while that stays readable.
      constexpr size_t mostInDetail = 20;
      part.isDetailed = part.edges.size() <= mostInDetail;
      diagrams.push_back({{"title", part.title}, {"mermaid", output::mermaid(*analysis, graph, part)}});
    }
  }
  return diagrams;
}

} // namespace durable::lsp
