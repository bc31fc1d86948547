#include "parsers/text.h"
#include "rules/rules.h"
#include "tools/lib/output/formats.h"
#include "tools/lib/output/json.h"
#include "tools/lib/output/line_hashes.h"
#include "tools/lib/output/page.h"
#include "tools/lib/output/uri.h"

#include <map>
#include <nlohmann/json.hpp>

namespace durable::output {
namespace {

using Json = nlohmann::ordered_json;

constexpr std::string_view workingFolderId = "%SRCROOT%";

/// Readers take `[text](target)` for a link and `{0}` for a placeholder, even in plain text.
Json message(std::string_view text) {
  const bool hasLink = contains(text, "](");
  const auto startsPlaceholder = [](char first, char second) {
    return first == '{' && second >= '0' && second <= '9';
  };
  const bool hasPlaceholder = std::ranges::adjacent_find(text, startsPlaceholder) != text.end();
  std::string literal;
  for (const char c : text) {
    if (hasLink && (c == '[' || c == ']' || c == '\\'))
      literal += '\\';
    if (hasPlaceholder && (c == '{' || c == '}'))
      literal += c;
    literal += c;
  }
  return {{"text", literal}};
}

Json artifact(const Analysis& analysis, const SourceFile& file) {
  return {{"uri", percentEncoded(analysis.display(file.path()))}, {"uriBaseId", workingFolderId}};
}

Json region(Location at) {
  return {{"startLine", at.begin().line},
          {"startColumn", at.begin().column},
          {"endLine", at.end().line},
          {"endColumn", at.end().column}};
}

Json location(const Analysis& analysis, Location at) {
  return {{"physicalLocation", {{"artifactLocation", artifact(analysis, *at.file)}, {"region", region(at)}}}};
}

Json codeFlow(const Analysis& analysis, const Finding& finding) {
  Json steps = Json::array();
  for (const Evidence& step : finding.evidence) {
    Json& entry = steps.emplace_back()["location"];
    entry = location(analysis, step.at);
    entry["message"] = message(step.message);
  }
  Json flow;
  flow["threadFlows"].emplace_back()["locations"] = steps;
  return flow;
}

Json toSarif(const Analysis& analysis, const Fix& fix) {
  Json changes = Json::array();
  for (const Edit& edit : fix.edits) {
    const Json file = artifact(analysis, *edit.at.file);
    const auto same = std::find_if(changes.begin(), changes.end(),
                                   [&](const Json& it) { return it.at("artifactLocation") == file; });
    Json& change = same == changes.end() ? changes.emplace_back() : *same;
    change["artifactLocation"] = file;
    change["replacements"].push_back(
        {{"deletedRegion", region(edit.at)}, {"insertedContent", {{"text", edit.text}}}});
  }
  return {{"description", message(fix.title)},
          {"artifactChanges", changes},
          {"properties", {{"safe", fix.isSafe}}}};
}

Json toSarif(const Analysis& analysis, const Finding& finding, const std::string& lineHash) {
  const RuleList rules = rules::all();
  Json result{{"ruleId", finding.rule},
              {"ruleIndex", std::ranges::find(rules, finding.rule, &Rule::name) - rules.begin()},
              {"level", nameOf(finding.severity)},
              {"message", message(concat(finding.message, "; help: ", finding.help))},
              {"locations", Json::array({location(analysis, finding.at)})},
              {"partialFingerprints",
               {{"durableTidy/v1", finding.fingerprint}, {"primaryLocationLineHash", lineHash}}}};
  if (!finding.evidence.empty())
    result["codeFlows"].push_back(codeFlow(analysis, finding));
  for (const Fix& fix : finding.fixes)
    result["fixes"].push_back(toSarif(analysis, fix));
  if (!finding.className.empty())
    result["properties"]["class"] = finding.className;
  if (!finding.environments.empty())
    result["properties"]["environments"] = finding.environments;
  if (finding.cost)
    result["properties"]["cost"] = finding.cost->describe();
  return result;
}

Json toSarif(const Rule& rule) {
  const std::string page = standalonePage(rule);
  return {{"id", rule.name},
          {"shortDescription", {{"text", rule.summary}}},
          {"fullDescription", {{"text", rule.summary}}},
          {"help", {{"text", page}, {"markdown", page}}},
          {"defaultConfiguration", {{"enabled", !rule.optIn}, {"level", nameOf(rule.severity)}}}};
}

} // namespace

std::string sarif(const Analysis& analysis, const Report& report) {
  Json run;
  Json& driver = run["tool"]["driver"];
  driver = {{"name", "durable-tidy"}, {"version", DURABLE_VERSION}, {"semanticVersion", DURABLE_VERSION}};
  for (const Rule* rule : rules::all())
    driver["rules"].push_back(toSarif(*rule));
  const std::string& folder = analysis.request().workingFolder;
  run["originalUriBaseIds"][std::string(workingFolderId)]["uri"] =
      concat("file://", percentEncoded(folder), folder.ends_with('/') ? "" : "/");
  run["columnKind"] = "utf16CodeUnits";
  run["results"] = Json::array();
  std::map<const SourceFile*, std::vector<std::string>> hashesByFile;
  for (const Finding& finding : report.findings) {
    std::vector<std::string>& hashes = hashesByFile[finding.at.file];
    if (hashes.empty())
      hashes = lineHashes(*finding.at.file);
    run["results"].push_back(toSarif(analysis, finding, hashes[finding.at.begin().line - 1]));
  }
  run["properties"]["summary"] = summaryOf(report);
  const Json document{
      {"$schema",
       "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"},
      {"version", "2.1.0"},
      {"runs", Json::array({run})}};
  return printed(document);
}

} // namespace durable::output
