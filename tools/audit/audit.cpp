#include "tools/audit/audit.h"

#include "checks/files/parallel.h"
#include "checks/report/concern.h"
#include "parsers/text.h"
#include "rules/rules.h"
#include "tools/audit/advice.h"

namespace durable::audit {
namespace {

ReviewLimits limitsFor(const Analysis& analysis, const DurableClass& type) {
  const auto ask = [&](std::string_view name, const auto& question) {
    const Rule& rule = ruleNamed(rules::all(), name);
    const RuleSettings settings = analysis.settingsOf(type.location().file->path()).of(rule);
    std::vector<Finding> unused;
    return question(Context(analysis.project(), rule, settings.thresholds, unused));
  };
  return {ask("missing-watchdog", [](const Context& it) { return it.jobLimits(); }),
          ask("stray-timeout", [](const Context& it) { return it.milliseconds("timeout-seconds"); }),
          ask("slow-operation", [](const Context& it) { return it.milliseconds("window-seconds"); })};
}

std::vector<const Finding*> findingsIn(const Report& report, const std::vector<const ClassAudit*>& classes,
                                       const std::function<bool(const Finding&)>& isInConfig) {
  std::vector<const Finding*> found;
  for (const Finding& finding : report.findings)
    if (isInConfig(finding) ||
        std::ranges::any_of(classes, [&](const ClassAudit* it) { return concerns(finding, *it->type); }))
      found.push_back(&finding);
  return found;
}

bool isWrittenIn(const config::WranglerConfig& config, const config::Value& value, Location at) {
  const Location whole = config.at(value.entrySpan());
  return (whole.file == at.file && whole.span.contains(at.span)) ||
         std::ranges::any_of(value.items,
                             [&](const config::Value& it) { return isWrittenIn(config, it, at); });
}

/// One script can define several Workers.
bool isInConfigOf(const Worker& worker, const Finding& finding) {
  const config::WranglerConfig& config = *worker.config;
  return (finding.at.file == config.file.get() && !ir::isScriptPath(worker.path())) ||
         (!config.sources.empty() && isWrittenIn(config, config.document.root, finding.at));
}

std::optional<Residence> residenceOf(const EnvironmentAudit& audit) {
  if (std::ranges::any_of(audit.findings, [](const Finding* it) {
        return it->rule == "uncleared-interval" || (it->cost && it->cost->gigabyteSecondsPerMonth);
      }))
    return Residence::Always;
  const bool leavesWork = std::ranges::any_of(audit.classes, [](const ClassAudit* it) {
    return !it->jobs.empty() || std::ranges::any_of(it->work, &PendingWork::outlivesEvent);
  });
  return leavesWork ? std::optional(Residence::WindowADay) : std::nullopt;
}

} // namespace

std::string WorkerAudit::name() const {
  return worker ? worker->config->document.root["name"].text : "";
}

Audit::Audit(const Analysis& analysis, Options options)
    : analysis_(analysis), options_(std::move(options)), flags_(analysis.project(), options_.targetDate) {
  const auto auditAll = [&] {
    workers_.clear();
    classes_.clear();
    report_ = options_.pricing.priced(analysis, analysis.check());
    for (const Worker* worker : analysis.workers())
      workers_.push_back(auditOf(*worker));
    WorkerAudit unhosted{nullptr};
    for (const DurableClass* type : analysis.classes())
      if (type->hostings.empty())
        unhosted.classes.push_back(&auditOf(*type));
    unhosted.findings = findingsIn(report_, unhosted.classes, [](const Finding&) { return false; });
    if (!unhosted.classes.empty())
      workers_.push_back(std::move(unhosted));
  };
  onLargeStack([&] { withinEffort(auditAll); });
}

const ClassAudit& Audit::auditOf(const DurableClass& type) {
  const auto [entry, isNew] = classes_.try_emplace(&type, ClassAudit{&type});
  if (isNew && type.exceededLimit().empty())
    entry->second = {&type, pendingWorkOf(type), reviewJobs(type, limitsFor(analysis_, type)),
                     storageOf(type)};
  return entry->second;
}

EnvironmentAudit Audit::auditOf(const Worker& worker, const config::Environment& environment) {
  EnvironmentAudit audit{&environment, compatibility::keepAliveIn(environment)};
  if (hasKnownDate(environment))
    audit.flagsTurningOn = flags_.changesIn(worker, environment);
  for (const Hosting* hosting : worker.hostedIn(environment)) {
    if (hosting->status == Hosting::Status::Framework)
      audit.frameworkClasses.push_back(hosting->declared->name);
    else if (!hosting->type || !hosting->type->exceededLimit().empty())
      audit.unreadClasses.push_back(hosting->declared->name);
    else if (const ClassAudit* type = &auditOf(*hosting->type); std::ranges::count(audit.classes, type) == 0)
      audit.classes.push_back(type);
  }
  audit.findings =
      findingsIn(report_, audit.classes, [&](const Finding& it) { return isInConfigOf(worker, it); });
  std::erase_if(audit.findings, [&](const Finding* it) {
    return !it->environments.empty() &&
           std::ranges::count(it->environments, environmentName(environment)) == 0;
  });
  if (const usage::Snapshot* snapshot = options_.pricing.snapshot.get(); snapshot && snapshot->scripts)
    audit.live = usage::liveWorkerOf(*snapshot, worker, environment);
  audit.residence = residenceOf(audit);
  audit.advice = adviceFor(audit, options_.targetDate);
  return audit;
}

WorkerAudit Audit::auditOf(const Worker& worker) {
  WorkerAudit audit{&worker};
  for (const config::Environment* environment : worker.environments)
    for (const ClassAudit* type : audit.environments.emplace_back(auditOf(worker, *environment)).classes)
      if (std::ranges::count(audit.classes, type) == 0)
        audit.classes.push_back(type);
  audit.findings =
      findingsIn(report_, audit.classes, [&](const Finding& it) { return isInConfigOf(worker, it); });
  return audit;
}

std::vector<const Finding*> Audit::otherFindings() const {
  std::set<const Finding*> placed;
  for (const WorkerAudit& worker : workers_)
    placed.insert(worker.findings.begin(), worker.findings.end());
  return findingsIn(report_, {}, [&](const Finding& it) { return !placed.contains(&it); });
}

std::vector<std::string> Audit::blindSpots() const {
  const usage::Snapshot* snapshot = options_.pricing.snapshot.get();
  std::vector<std::string> spots;
  if (!snapshot || !snapshot->scripts)
    spots.emplace_back(
        "Compatibility dates and flags that are set in the dashboard, or on the command line of a deploy.");
  spots.push_back(snapshot ? concat("What happened outside ", snapshot->period(),
                                    ", and what else counts against the allowances.")
                           : "Live usage: how many objects there are, how often they work, and what else "
                             "counts against the allowances. `--usage` adds it, with what is deployed.");
  spots.emplace_back("Work that a package starts by itself, such as a framework's heartbeat, and what a flag "
                     "changes in a package.");
  for (std::string& remark : options_.pricing.remarks(analysis_))
    spots.push_back(std::move(remark));
  if (options_.targetDate > newestSupportedDate())
    spots.push_back(concat("Flags that are newer than workerd ", workerdVersion(),
                           ": its list is complete only up to ", newestSupportedDate(), "."));
  if (const size_t count = report_.summary.suppressed; count > 0)
    spots.push_back(
        concat("The advice leaves out ", counted(count, "suppressed finding", "suppressed findings"), "."));
  return spots;
}

} // namespace durable::audit
