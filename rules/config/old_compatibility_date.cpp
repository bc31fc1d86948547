#include "checks/facts/alarms.h"
#include "checks/facts/cells.h"
#include "checks/facts/hand_off_signs.h"
#include "checks/fixes/fixes.h"
#include "checks/platform/compatibility.h"
#include "checks/report/rule.h"
#include "checks/report/saved_findings.h"
#include "parsers/text.h"

#include <iterator>

namespace durable::rules {
namespace {

/// A few calls, or one for each item of a list with no record kept of each, that no caller was promised.
bool isSideEffect(const Detachment& job) {
  const Search recordsItem{durableWrites, [](const Step& it) { return it.loop != nullptr; }, anyStep};
  return !job.handOff && (job.job.form == Job::Form::Steps ||
                          (job.job.form == Job::Form::EachLoop && !reaches(job.steps, recordsItem)));
}

/// Whether a client is still connected while the job runs for it: by a streamed answer, by a socket that does
/// not hibernate, or by a call that waits for the job to settle its promise.
bool servesOpenConnection(const DurableClass& type, const Detachment& job) {
  const auto isSocket = [](const Value& it) { return it.origins.has(Source::Socket); };
  const bool isListener = job.start.entry->role == Role::Handler && !job.start.entry->isRoute();
  const bool servesSocket = !type.steps(Effect::AcceptSocket).empty() &&
                            (isListener || std::ranges::any_of(job.start.step().arguments, isSocket) ||
                             reaches(stepsAround(job.start.path), {{Effect::AcceptSocket}}));
  const auto holdsResolver = [](const Step* it) { return holdsWithin(it->value, Atom::Kind::Resolver); };
  const Activation* code = job.start.step().callee;
  const auto takesCaller = [&](const Step& it) {
    return (it.owner == code || std::ranges::count(job.job.functions(), it.owner->function) > 0) &&
           std::ranges::any_of(Cells::of(type).changersOf(*it.place), holdsResolver);
  };
  const auto isStream = [](const Step* it) {
    return sourcesOf(it->value).has(Source::Stream) && !sourcesOf(it->value).has(Source::Socket);
  };
  return std::ranges::any_of(answersAfter(job.start.path), isStream) ||
         (!job.handOff &&
          (servesSocket || (code && reaches(stepsOf(*code), {{Effect::Recall}, takesCaller}))));
}

/// A request to another server holds the object already, as does an open response. Best-effort work is over
/// before an eviction.
bool needsKeepAlive(const DurableClass& type, const Detachment& job) {
  const auto isExternal = [](const Step& wait) { return wait.has(Trait::Fetches) && wait.target.empty(); };
  // Beside the requests that make up the job, a pause before a retry or a single lookup is over too soon.
  const auto isUnprotected = [&](const Step& wait) {
    const bool isBrief = !wait.loop && !wait.has(Trait::ToObject) && !wait.has(Trait::ContainerMonitor) &&
                         !wait.has(Trait::Fetches) &&
                         wait.value.greatest().value_or(0) < prices::hibernationSeconds * 1000;
    return !isExternal(wait) &&
           !(isExternal(*job.job.path.back()) && (isBrief || (wait.loop && onlyRetries(type, *wait.loop))));
  };
  const bool mayBeLong =
      job.handOff.named || job.handOff.acknowledgement ||
      reaches(job.steps,
              {waits, [&](const Step& it) { return it.is(Effect::Sleep) || !isQuick(type, it); }, anyStep});
  const bool isKeptAlive = std::ranges::any_of(joined(job.start.path, job.job.path),
                                               [](const Step* it) { return it->has(Trait::KeptAlive); });
  return mayBeLong && !isKeptAlive && !isSideEffect(job) && !servesOpenConnection(type, job) &&
         (job.job.form == Job::Form::Named || reaches(job.steps, {waits, isUnprotected, anyStep}));
}

/// A job that an eviction would cut short. Its place is empty if the class has none.
Evidence exposedJob(const DurableClass& type, JobLimits limits) {
  std::vector<Detachment> jobs = detachedJobs(type, limits);
  std::erase_if(jobs, [&](const Detachment& it) { return !needsKeepAlive(type, it); });
  constexpr double soonestEvictionMs = 70'000;
  if (jobs.empty() || wakesEvery(type, soonestEvictionMs))
    return {};
  const auto handedOff =
      std::ranges::find_if(jobs, [](const Detachment& it) { return static_cast<bool>(it.handOff); });
  const Detachment& job = handedOff == jobs.end() ? jobs.front() : *handedOff;
  return {job.at, concat(ticked(type.name()), " runs ", job.subject(), " in the background")};
}

/// `environments` are those that share one date.
void reportDate(const Worker& worker, const std::vector<const config::Environment*>& environments,
                Context& context) {
  const config::Value& date = *environments[0]->date;
  std::vector<const Hosting*> hostings;
  for (const config::Environment* environment : environments)
    std::ranges::copy(worker.hostedIn(*environment), std::back_inserter(hostings));
  const std::string cause =
      date ? concat("compatibility date ", date.text, " is before ", compatibility::keepAliveDate)
           : "there is no compatibility date";
  const bool isCamelCase = worker.config->dialect == config::Dialect::CloudflareConfig ||
                           worker.config->dialect == config::Dialect::Alchemy;
  Finding finding{
      .at = worker.config->at(date ? date.entrySpan() : hostings[0]->declared->span),
      .message =
          concat(cause, ", so work that a Durable Object leaves pending does not keep it from being evicted"),
      .label = "keep-alive is off",
      .help = concat("add ", ticked(compatibility::keepAliveFlag), " to ",
                     isCamelCase ? "`compatibilityFlags`" : "`compatibility_flags`", ", or move the date to ",
                     compatibility::keepAliveDate, " or later"),
      .severity = Severity::Note,
  };
  for (const config::Environment* environment : environments)
    finding.environments.push_back(environmentName(*environment));
  Story story;
  std::vector<std::string> exposed;
  std::set<const DurableClass*> asked{nullptr};
  for (const Hosting* hosting : hostings) {
    if (!asked.insert(hosting->type).second || std::ranges::count(exposed, ticked(hosting->type->name())) > 0)
      continue;
    const JobLimits limits = context.jobLimits();
    const auto job =
        savedAnswer<Evidence>(context.project(), *hosting->type, cache::bytesOf("exposed job", limits),
                              [&] { return exposedJob(*hosting->type, limits); });
    if (!job.at)
      continue;
    exposed.push_back(ticked(hosting->type->name()));
    story.at(job.at, job.message);
    if (finding.className.empty())
      finding.className = hosting->type->name();
  }
  if (!exposed.empty())
    finding.message =
        concat(cause, ", so ", listed(exposed),
               " can be evicted in the middle of a background job after 70 to 140 idle seconds");
  else // With no job to protect, opting out may be right, and that depends on the findings of other rules.
    finding.help = concat("run `durable-tidy audit`, which says whether to add ",
                          ticked(compatibility::keepAliveFlag), ", move the date or opt out");
  const bool isCodeMissing = std::ranges::all_of(
      hostings, [](const Hosting* it) { return it->status == Hosting::Status::NoSource; });
  if (!exposed.empty() || (isCodeMissing && context.project().isNamed(worker.path())))
    finding.severity = Severity::Warning;
  finding.evidence = story;
  finding.fixes = fixes::enableKeepAlive(context.project(), worker, environments, !exposed.empty());
  context.report(std::move(finding));
}

void checkOldCompatibilityDate(const Worker& worker, Context& context) {
  std::map<const config::Value*, std::vector<const config::Environment*>> byDate;
  for (const config::Environment* it : worker.environments)
    if (!worker.hostedIn(*it).empty() && compatibility::keepAliveIn(*it) == compatibility::KeepAlive::Off)
      byDate[it->date].push_back(it);
  for (const auto& [date, environments] : byDate)
    reportDate(worker, environments, context);
}

} // namespace

Rule oldCompatibilityDate() {
  return {.name = "old-compatibility-date",
          .summary = "Under this date, pending work does not keep an object alive.",
          .thresholds = jobThresholds(),
          .checkWorker = checkOldCompatibilityDate};
}

} // namespace durable::rules
