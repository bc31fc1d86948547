#include "tools/usage/json.h"

#include "tools/lib/output/formats.h"
#include "tools/lib/output/json.h"
#include "tools/usage/formats.h"

#include <nlohmann/json.hpp>

namespace durable::usage {
namespace {

using Json = nlohmann::ordered_json;
using output::orNull, output::rounded;

Json amountOrNull(std::optional<double> amount) {
  return amount ? Json(*amount) : Json();
}

Json toJson(const Figures& figures) {
  Json object{{"objectHours", rounded(figures.objectHours())}, {"requests", Json::object()}};
  for (const auto& [kind, count] : figures.requests)
    object["requests"][kind] = rounded(count);
  for (const auto& [key, member] : figureKeys)
    object[key] = rounded(figures.*member);
  return object;
}

Json toJson(const Charges& charges) {
  return {{"total", rounded(charges.total())},     {"duration", rounded(charges.duration)},
          {"requests", rounded(charges.requests)}, {"reads", rounded(charges.reads)},
          {"writes", rounded(charges.writes)},     {"storage", rounded(charges.storage)}};
}

Json toJson(const Instance& instance) {
  const Namespace& space = *instance.space;
  return {{"id", space.id},
          {"name", orNull(space.name)},
          {"worker", orNull(space.script)},
          {"environment", instance.hosting && !instance.isGuessed
                              ? Json(environmentName(*instance.hosting->environment))
                              : Json()},
          {"preview", orNull(instance.preview)},
          {"guessed", instance.isGuessed},
          {"objectHours", rounded(instance.total.objectHours())},
          {"dollars", rounded(instance.charges.total())}};
}

Json toJson(const Assessment& assessment, const ClassUsage& used) {
  constexpr std::array codes{"analysed", "unread", "outside-paths", "none"};
  const Explanation& explanation = assessment.explanationOf(used);
  const DurableClass* type = used.type();
  Json object{{"name", orNull(used.name)},
              {"code", codes[static_cast<size_t>(used.code)]},
              {"path", type ? Json(assessment.analysis.display(type->location().file->path())) : Json()},
              {"line", type ? Json(type->location().begin().line) : Json()},
              {"usage", toJson(used.total)},
              {"storedBytes", amountOrNull(used.storedBytes)},
              {"dollars", toJson(used.charges)},
              {"dollarsPerMonth", rounded(perMonth(used.charges.total(), assessment.snapshot.hours))},
              {"unexplained", orNull(explanation.whyUnexplained)},
              {"findings", Json::array()},
              {"namespaces", Json::array()}};
  for (const Finding* finding : explanation.findings)
    object["findings"].push_back(finding->fingerprint);
  for (const Instance& instance : used.instances)
    object["namespaces"].push_back(toJson(instance));
  Json objectHours = Json::array();
  Json dollars = Json::array();
  for (int hour = 0; hour < assessment.snapshot.hours; ++hour) {
    const Figures figures = used.in(hour);
    objectHours.push_back(rounded(figures.objectHours()));
    dollars.push_back(rounded(chargesOf(figures).total()));
  }
  object["objectHoursByHour"] = std::move(objectHours);
  object["dollarsByHour"] = std::move(dollars);
  return object;
}

Json toJson(const Snapshot& snapshot, const Runaway& runaway) {
  Json object{{"kind", runaway.kind},
              {"threshold", runaway.threshold},
              {"evidence", runaway.evidence},
              {"classes", Json::array()},
              {"namespaces", Json::array()},
              {"hours", Json::array()},
              {"worstHour", timestamp(snapshot.startOf(runaway.worstHour))},
              {"usage", toJson(runaway.figures)},
              {"dollars", toJson(chargesOf(runaway.figures))}};
  for (const ClassUsage* used : runaway.classes)
    object["classes"].push_back(orNull(used->name));
  for (const Namespace* space : runaway.namespaces)
    object["namespaces"].push_back(space->id);
  for (const int hour : runaway.hours)
    object["hours"].push_back(timestamp(snapshot.startOf(hour)));
  return object;
}

} // namespace

Json liveSettingsOf(const LiveWorker& live, const Analysis& analysis) {
  if (!live.script)
    return {};
  const bool isKnown = !live.script->date.empty();
  Json object{{"date", orNull(live.script->date)},
              {"flags", isKnown ? Json(live.script->flags) : Json()},
              {"migrationTag", orNull(live.script->migrationTag)},
              {"logs", isKnown ? Json(live.script->keepsLogs) : Json()},
              {"differences", Json::array()}};
  for (const Difference& difference : live.differences)
    object["differences"].push_back({{"setting", difference.setting},
                                     {"live", difference.live},
                                     {"configured", difference.configured},
                                     {"message", difference.description},
                                     {"path", analysis.display(difference.at.file->path())},
                                     {"line", difference.at.begin().line}});
  return object;
}

std::string json(const Assessment& assessment) {
  constexpr std::array verdicts{"clear", "partial", "unknown", "runaway"};
  const Snapshot& snapshot = assessment.snapshot;
  const Analysis& analysis = assessment.analysis;
  Json runaways = Json::array();
  for (const Runaway& runaway : assessment.judgement.runaways)
    runaways.push_back(toJson(snapshot, runaway));
  Json classes = Json::array();
  std::set<const Finding*> cited;
  for (const ClassUsage& used : assessment.classes) {
    classes.push_back(toJson(assessment, used));
    cited.insert(assessment.explanationOf(used).findings.begin(),
                 assessment.explanationOf(used).findings.end());
  }
  std::vector<Finding> explaining;
  explaining.reserve(cited.size());
  for (const Finding* finding : cited)
    explaining.push_back(*finding);
  Json workers = Json::array();
  for (const LiveWorker& live : assessment.workers)
    workers.push_back({{"name", live.environment->workerName},
                       {"config", analysis.display(live.worker->path())},
                       {"environment", environmentName(*live.environment)},
                       {"live", liveSettingsOf(live, analysis)}});
  return output::printed({{"version", 1},
                          {"verdict", verdicts[static_cast<size_t>(assessment.verdict())]},
                          {"summary", assessment.headline()},
                          {"failures", assessment.failures},
                          {"unjudged", assessment.judgement.unjudged},
                          {"remarks", assessment.remarks()},
                          {"account", snapshot.account},
                          {"start", timestamp(snapshot.start)},
                          {"end", timestamp(snapshot.end())},
                          {"sampled", snapshot.isSampled},
                          {"pricesAsOf", prices::asOf},
                          {"dollars", rounded(assessment.dollars())},
                          {"dollarsPerMonth", rounded(perMonth(assessment.dollars(), snapshot.hours))},
                          {"keyValueBytes", amountOrNull(snapshot.keyValueBytes)},
                          {"runaways", std::move(runaways)},
                          {"classes", std::move(classes)},
                          {"workers", std::move(workers)},
                          {"findings", output::findingsAsJson(analysis, explaining)}});
}

} // namespace durable::usage
