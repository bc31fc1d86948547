#include "rules/wake/flat_retry.h"

#include "checks/facts/recovery.h"
#include "checks/facts/tries.h"
#include "checks/report/costs.h"
#include "parsers/text.h"

#include <iterator>

namespace durable::rules {
namespace {

size_t testsOn(const Path& path, Location at) {
  size_t count = 0;
  findGuard(path, [&](const Guard& guard) {
    return guard.at == at && guard.anyTest([&](const Comparison&, bool) { return ++count == 0; });
  });
  return count;
}

/// Success sets the alarm just as soon, so failure changes nothing.
bool isPoll(const DurableClass& type, const ReArm& onFailure) {
  constexpr double continuationMs = 1000;
  const Delay failed = delayOf(type, onFailure.step());
  return std::ranges::any_of(reArmsOf(type, *onFailure.entry), [&](const ReArm& other) {
    const Delay normal = delayOf(type, other.step());
    // A poll inside one step of the work says nothing of the handler's own retry, and neither does an arm
    // that success must pass a further test for.
    const auto isHarder = [&](const Guard& it) {
      return testsOn(onFailure.path, it.at) > 0 &&
             testsOn(other.path, it.at) > testsOn(onFailure.path, it.at);
    };
    if (other.failure || findGuard(other.path, isHarder) ||
        (other.path.size() > onFailure.path.size() && other.path[0] != onFailure.path[0] &&
         other.path[0]->reach().has(Effect::Remote)))
      return false;
    return failed.shortest && normal.shortest
               ? *normal.shortest <= *failed.shortest &&
                     (*normal.shortest >= continuationMs || normal.shortest == failed.shortest)
               : !failed.shortest && !normal.shortest && !normal.isStoredDeadline;
  });
}

/// The arm is for work that remains, only success takes the work away, and a failure gets to the arm.
std::optional<FlatRetry> retryOfKeptWork(const DurableClass& type, const ReArm& reArm, Scenario scenario) {
  const Paths& failing = Paths::in(type, scenario);
  const Paths& succeeding = Paths::in(type, Scenario::Succeeding);
  const bool isForDeadline = delayOf(type, reArm.step()).isStoredDeadline;
  std::vector<const Place*> work = type.placesBehind(isForDeadline ? reArm.step().value.origins : Origins());
  findGuard(reArm.path, [&](const Guard& guard) {
    if (mayEndChain(type, guard))
      std::ranges::copy(type.placesBehind(guard.condition.origins), std::back_inserter(work));
    return false;
  });
  const auto changesWork = [&](const Step& step) {
    return step.place && std::ranges::any_of(work, [&](const Place* it) {
             return it->isStored() && it->sharesKeyWith(*step.place);
           });
  };
  const auto finishesWork = [&](const Step& step) {
    return step.is(Effect::Disarm) ||
           (changesWork(step) &&
            (step.is(Effect::Delete) || std::ranges::any_of(partsWrittenBy(step), [&](const Slot& part) {
               return part.value.constant() && part.value.first->isData() &&
                      !part.value.has(Atom::Kind::Time) && !part.name.empty() &&
                      Cells::of(type).choosesRows(memberOf(*step.place, part.name));
             })));
  };
  const auto dependsOnAnswer = [&](const Guard& guard) {
    return guard.condition.origins.has(Source::Remote) && succeeding.mayStopAt(guard);
  };
  const std::span<const Step* const> handler = stepsOf(*reArm.entry->code);
  const std::vector<Path> ends =
      findAll(handler, succeeding.within({durableWrites | Effects{Effect::Disarm}, finishesWork}));
  const auto end = std::ranges::find_if(
      ends, [&](const Path& it) { return !failing.allows(it) && !findGuard(it, dependsOnAnswer); });
  if (end == ends.end() || !failing.allows(reArm.path))
    return std::nullopt;
  const Path operation =
      findFirst(stepsBefore(*end), failing.within({{Effect::Remote}, anyStep, isWaitedFor}));
  if (operation.empty())
    return std::nullopt;

  FlatRetry retry{{reArm, operation.back()->at},
                  reArm.step().value,
                  comesBefore(reArm.path, *end) && !reArm.path[0]->loop};
  // All that a failure may do to the work is count the try, note the error and move the deadline.
  for (const Path& write : findAll(handler, failing.within({durableWrites, changesWork}))) {
    if (!write.back()->is(Effect::Write) || write.back()->has(Trait::Unclear))
      return std::nullopt;
    for (const Slot& part : partsWrittenBy(*write.back()))
      if (part.value.has(Atom::Kind::Time))
        retry.time = isForDeadline ? part.value : retry.time;
      else if (part.name.empty() || !part.value.origins.hasAny({Source::Incremented, Source::Failure}))
        return std::nullopt;
  }
  return retry;
}

/// A last resort: what comes before it only uses storage, or has its remote failures handled further down.
bool catchesNoRemoteFailure(const ReArm& onFailure) {
  const auto inCatch = std::ranges::find_if(onFailure.path, &Step::isInCatch);
  if (inCatch == onFailure.path.end())
    return false;
  const std::vector<const Step*> tried = stepsBefore(**inCatch);
  const auto comesHere = [&](const Step& it) {
    return it.owner == (*inCatch)->owner ? it.isWaitedFor() : passesRejectionOn(it);
  };
  const auto refuses = [](const Step& it) {
    return it.is(Effect::Remote) ||
           (it.throwsAfter && it.guards && it.guards->all.hasAny({Source::Remote, Source::Failure}));
  };
  const auto mayFail = [](const Step& it) { return !it.is(Effect::Reject) || it.has(Trait::OfUnresolved); };
  const bool usesOnlyStorage =
      reaches(tried, {durableWrites}) && !reaches(tried, {{Effect::Throw, Effect::Reject}, mayFail});
  return (usesOnlyStorage || reaches(tried, {{Effect::Remote}, anyStep, isWaitedFor})) &&
         !reaches(tried, {{Effect::Remote, Effect::Throw}, refuses, [&](const Step& it) {
                            return it.is(Effect::Throw) || comesHere(it);
                          }});
}

std::optional<FlatRetry> retryBy(const DurableClass& type, const ReArm& reArm) {
  if (reArm.failure)
    return isPoll(type, reArm) || catchesNoRemoteFailure(reArm)
               ? std::nullopt
               : std::optional(FlatRetry{reArm, reArm.step().value});
  const std::optional<FlatRetry> retry = retryOfKeptWork(type, reArm, Scenario::Rejecting);
  return retry ? retry : retryOfKeptWork(type, reArm, Scenario::Refused);
}

bool slowsOrEnds(const DurableClass& type, FlatRetry& retry, const Context& context) {
  const EntryPoint& handler = *retry.reArm.entry;
  const Delay delay = delayUntil(type, retry.time);
  const Origins origins = retry.time.origins;
  const bool isFixed = !retry.time.open && delay.shortest == delay.longest;
  const bool isPaced = Cells::of(type).outlastsWake(origins) ||
                       type.sourcesBehind(origins).hasAny({Source::Remote, Source::Failure}) ||
                       (handler.role == Role::Scheduled && origins.has(Source::Input));
  const TryLimit limit = limitOn(type, retry.reArm);
  if (delay.longest.value_or(0) >= context.milliseconds("reprobe-seconds") || limit.lasts ||
      (isPaced && !isFixed))
    return true;
  // A count in a field works while the object stays awake, or if the work is lost along with it.
  const auto inField = std::ranges::find_if_not(origins.places(), &Place::isStored);
  retry.memoryCounter = limit.inMemory                                     ? limit.inMemory
                        : delay.grows && inField != origins.places().end() ? *inField
                                                                           : nullptr;
  return retry.memoryCounter && (delay.longest.value_or(0) < context.milliseconds("hibernation-seconds") ||
                                 !(handler.code->effects | type.startUp().code->effects).has(Effect::Read));
}

bool isWatchdog(const DurableClass& type, const EntryPoint& handler, JobLimits limits) {
  return std::ranges::any_of(handedOffJobs(type, limits), [&](const Detachment* job) {
    return watchdogOf(type, *job).restart.entry == &handler;
  });
}

Finding findingOf(const DurableClass& type, const FlatRetry& retry, const Context& context) {
  const Delay delay = delayUntil(type, retry.time);
  const std::optional<double> period = delay.grows && retry.memoryCounter ? delay.longest : delay.shortest;
  Story story;
  story.reaching(retry.reArm);
  if (retry.armsFirst)
    story.at(retry.reArm.step(), "sets the next alarm first")
        .at(retry.reArm.failure, "if this fails, that alarm replaces the platform's six retries");
  else
    story.at(retry.reArm.failure, "the operation fails").at(retry.reArm.step(), "sets the next try");
  Finding finding{
      .at = type.siteOf(retry.reArm.path).at,
      .message = concat(ticked(type.name()), " retries a permanent failure ",
                        period ? concat("every ", describeDuration(*period), " ") : "", "for ever",
                        retry.memoryCounter ? concat(", because ", ticked(retry.memoryCounter->describe()),
                                                     " is lost when the object hibernates between tries")
                                            : ""),
      .label = "no stored count or deadline ends this",
      .help = "store the number of tries, make the delay grow with it, and give up after a limit",
      .evidence = story,
      .cost = costFor(context.project(), type, Cost::waking(period)),
  };
  finding.cost->assumptions.insert(finding.cost->assumptions.begin(), "the failure lasts");
  for (const ReArm& reArm : reArmsOf(type, *retry.reArm.entry))
    finding.overrule("endless-alarm", reArm.path);
  if (retry.memoryCounter)
    finding.overrule("state-lost-on-wake", type.readsOf(*retry.memoryCounter));
  return finding;
}

/// One stored count cures all of a handler's retries, so they are one finding.
void checkFlatRetry(const DurableClass& type, Context& context) {
  std::map<const EntryPoint*, Finding> byHandler;
  for (const FlatRetry& retry : flatRetries(type, context)) {
    const Location site = type.siteOf(retry.reArm.path).at;
    if (const auto first = byHandler.find(retry.reArm.entry); first == byHandler.end())
      byHandler.emplace(retry.reArm.entry, findingOf(type, retry, context));
    else if (first->second.at != site && std::ranges::count(first->second.evidence, site, &Evidence::at) == 0)
      first->second.evidence.push_back({site, "another failure is retried here"});
  }
  for (auto& [handler, finding] : byHandler)
    context.report(std::move(finding));
}

} // namespace

std::vector<FlatRetry> flatRetries(const DurableClass& type, const Context& context) {
  std::vector<FlatRetry> found;
  for (const EntryPoint& handler : type.entries())
    for (const ReArm& reArm : handler.isWake() ? reArmsOf(type, handler) : std::vector<ReArm>())
      if (std::optional<FlatRetry> retry = retryBy(type, reArm);
          retry && !slowsOrEnds(type, *retry, context) && !isWatchdog(type, handler, context.jobLimits()))
        found.push_back(std::move(*retry));
  return found;
}

Rule flatRetry() {
  return {.name = "flat-retry",
          .summary = "A failure is retried at a fixed pace with no end.",
          .thresholds =
              jobThresholds({{"reprobe-seconds", 3600}, {"hibernation-seconds", prices::hibernationSeconds}}),
          .checkClass = checkFlatRetry};
}

} // namespace durable::rules
