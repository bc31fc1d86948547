#include "tools/lib/output/json.h"
#include "tools/audit/advice.h"
#include "tools/audit/formats.h"
#include "tools/lib/output/formats.h"
#include "tools/usage/json.h"

#include <nlohmann/json.hpp>

namespace durable::audit {
namespace {

using Json = nlohmann::ordered_json;
using output::orNull, output::rounded;

template <typename Items, typename Convert>
Json listOf(const Items& items, Convert convert) {
  Json list = Json::array();
  for (const auto& item : items)
    list.push_back(convert(item));
  return list;
}

class Writer {
public:
  explicit Writer(const Audit& audit) : audit_(audit), analysis_(audit.analysis()) {}

  Json document() const {
    const Options& options = audit_.options();
    return {{"version", 1},
            {"targetDate", options.targetDate},
            {"workerdVersion", workerdVersion()},
            {"workers", listOf(audit_.workers(), [&](const auto& it) { return of(it); })},
            {"charges",
             {{"objects", options.objects()},
              {"pricesAsOf", prices::asOf},
              {"dollarsPerResidentHour", rounded(dollarsPerResidentHour(options.objects()))},
              {"scenarios", listOf(residences, [&](Residence it) { return of(it); })}}},
            {"findings", output::findingsAsJson(analysis_, audit_.report().findings)},
            {"cannotSee", audit_.blindSpots()}};
  }

private:
  Json at(Location place, Json object = Json::object()) const {
    object["path"] = analysis_.display(place.file->path());
    object["line"] = place.begin().line;
    object["column"] = place.begin().column;
    return object;
  }

  static Json fingerprintsOf(const std::vector<const Finding*>& findings) {
    return listOf(findings, [](const Finding* it) { return it->fingerprint; });
  }

  Json of(Residence residence) const {
    const Charge charge = chargeFor(residence, audit_.options().objects());
    return {{"held", charge.key},
            {"gbSecondsPerDay", rounded(charge.gigabyteSecondsPerDay)},
            {"gbSecondsPerMonth", rounded(charge.gigabyteSecondsPerMonth)},
            {"shareOfFreeAllowance", rounded(charge.shareOfFreeAllowance)},
            {"shareOfPaidAllowance", rounded(charge.shareOfPaidAllowance)},
            {"dollarsPerMonthBeyondAllowance", rounded(charge.dollarsPerMonthBeyondAllowance)}};
  }

  Json of(const PendingWork& work) const {
    constexpr std::array kinds{"wait-until", "timer", "service-call", "object-call", "container-monitor"};
    return at(work.at, {{"kind", kinds[static_cast<size_t>(work.kind)]},
                        {"description", work.description},
                        {"background", work.outlivesEvent}});
  }

  Json of(const JobReview& job) const {
    Json object = at(job.at, {{"description", job.description}});
    for (const auto& [key, wording, answer] : job.questions)
      object[std::string(key)] = {{"answer", nameOf(answer.verdict)},
                                  {"reason", answer.reason},
                                  {"locations", listOf(answer.places, [&](Location it) { return at(it); })}};
    return object;
  }

  Json of(const ClassAudit& audit) const {
    Json object = at(audit.type->location(), {{"name", audit.type->name()}});
    object["pendingWork"] = listOf(audit.work, [&](const auto& it) { return of(it); });
    object["jobs"] = listOf(audit.jobs, [&](const auto& it) { return of(it); });
    object["storage"] = listOf(audit.storage.data, [&](const auto& it) { return of(it); });
    object["statements"] = listOf(audit.storage.statements, [&](const auto& it) {
      return at(it.first, {{"prepared", it.second}});
    });
    return object;
  }

  Json of(const StoredData& data) const {
    return {{"name", data.name},
            {"kind", data.kind},
            {"growth", keyOf(data.growth)},
            {"addedAt", data.addedAt ? at(data.addedAt) : Json()},
            {"removedAt", data.removedAt ? at(data.removedAt) : Json()},
            {"scans", listOf(data.scans, [&](Location it) { return at(it); })}};
  }

  Json of(const EnvironmentAudit& audit) const {
    const config::Environment& environment = *audit.environment;
    const Json flags = listOf(audit.flagsTurningOn, [&](const FlagChange& it) {
      return Json{{"name", it.name},
                  {"date", it.date},
                  {"disabledBy", orNull(it.disableName)},
                  {"meaning", orNull(it.meaning)},
                  {"applies", it.applies},
                  {"locations", listOf(it.places, [&](Location place) { return at(place); })}};
    });
    return {{"name", environmentName(environment)},
            {"date", orNull(environment.date->text)},
            {"keepAlive", nameOf(audit.keepAlive)},
            {"flagsTurningOn", hasKnownDate(environment) ? flags : Json()},
            {"classes", listOf(audit.classes, [](const ClassAudit* it) { return it->type->name(); })},
            {"frameworkClasses", audit.frameworkClasses},
            {"unreadClasses", audit.unreadClasses},
            {"live", audit.live ? usage::liveSettingsOf(*audit.live, analysis_) : Json()},
            {"charge", audit.residence ? of(*audit.residence) : Json()},
            {"advice",
             {{"action", keyOf(audit.advice.action)},
              {"reason", audit.advice.reason},
              {"findings", fingerprintsOf(audit.advice.blockers)}}}};
  }

  Json of(const WorkerAudit& audit) const {
    return {{"name", orNull(audit.name())},
            {"config", audit.worker ? Json(analysis_.display(audit.worker->path())) : Json()},
            {"environments", listOf(audit.environments, [&](const auto& it) { return of(it); })},
            {"classes", listOf(audit.classes, [&](const ClassAudit* it) { return of(*it); })},
            {"findings", fingerprintsOf(audit.findings)}};
  }

  const Audit& audit_;
  const Analysis& analysis_;
};

} // namespace

std::string json(const Audit& audit) {
  return output::printed(Writer(audit).document());
}

} // namespace durable::audit
