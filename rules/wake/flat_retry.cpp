#include "rules/wake/flat_retry.h"

#include "checks/facts/recovery.h"
#include "checks/facts/tries.h"
#include "checks/report/costs.h"
#include "parsers/text.h"

#include <cmath>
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
    // To go on with the next item of a queue is no poll, at whatever pace.
    const auto takesItem = [&](const Step& it) {
      return !it.has(Trait::RowsPastLimit) && (it.has(Trait::OnRows) || !it.place->isSingle()) &&
             !reaches(stepsBefore(onFailure.path),
                      {{Effect::Delete}, [&](const Step& own) { return &own == &it; }});
    };
    return failed.shortest && normal.shortest
               ? normal.shortest == failed.shortest ||
                     (*normal.shortest < *failed.shortest && *normal.shortest >= continuationMs &&
                      !reaches(stepsBefore(other.path), {{Effect::Delete}, takesItem}))
               : !failed.shortest && !normal.shortest && !normal.isStoredDeadline;
  });
}

/// It saves a list from which an item is cut only when the operation did not fail.
bool shortensOnlyOnSuccess(const Step& write, const Paths& failing) {
  bool found = false;
  forEachTermOf(write.value, [&](const Term& it) {
    const Value& given = it.kind == Term::Kind::Overwrite ? it.right : it.left;
    found |= it.kind != Term::Kind::Variable && it.guards && given.origins.has(Source::Cut) &&
             !failing.mayPass(*it.guards);
  });
  return found;
}

/// The operation's rejection ends the handler, with no alarm set before it or in a `finally`.
bool throwsPastArm(const Path& operation, const ReArm& reArm) {
  const auto leadsToArm = [](const Step* it) {
    return it->is(Effect::Reject) && reaches(stepsAfter(*it), {{Effect::Arm}});
  };
  return !comesBefore(reArm.path, operation) && std::ranges::all_of(operation, [&](const Step* it) {
    return passesRejectionOn(*it) && std::ranges::none_of(it->owner->steps, leadsToArm);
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
    const auto marksDone = [&](const Slot& part) {
      return part.value.constant() && part.value.first->isData() && !part.value.has(Atom::Kind::Time) &&
             !part.name.empty() && Cells::of(type).choosesRows(memberOf(*step.place, part.name));
    };
    return step.is(Effect::Disarm) ||
           (changesWork(step) && (step.is(Effect::Delete) || shortensOnlyOnSuccess(step, failing) ||
                                  std::ranges::any_of(partsWrittenBy(step), marksDone)));
  };
  const auto dependsOnAnswer = [&](const Guard& guard) {
    return guard.condition.origins.has(Source::Remote) && succeeding.mayStopAt(guard);
  };
  const std::span<const Step* const> handler = stepsOf(*reArm.entry->code);
  const std::vector<Path> ends =
      findAll(handler, succeeding.within({durableWrites | Effects{Effect::Disarm}, finishesWork}));
  const auto end = std::ranges::find_if(ends, [&](const Path& it) {
    return (!failing.allows(it) || shortensOnlyOnSuccess(*it.back(), failing)) &&
           !findGuard(it, dependsOnAnswer);
  });
  if (end == ends.end() || !failing.allows(reArm.path))
    return std::nullopt;
  const Path operation =
      findFirst(stepsBefore(*end), failing.within({{Effect::Remote}, anyStep, isWaitedFor}));
  if (operation.empty() ||
      (scenario == Scenario::Rejecting && throwsPastArm(branchOff(*end, operation), reArm)))
    return std::nullopt;

  FlatRetry retry{{reArm, operation.back()->at},
                  reArm.step().value,
                  comesBefore(reArm.path, *end) && !reArm.path[0]->loop};
  // All that a failure may do to the work is count the try, note the error and move the deadline.
  for (const Path& write : findAll(handler, failing.within({durableWrites, changesWork}))) {
    const auto isSameEnd = [&](const Path& it) {
      return it.back()->at == write.back()->at && write.back()->owner != it.back()->owner &&
             !failing.allows(it) && !failureOn(type, write);
    };
    if (write.back() == end->back() || std::ranges::any_of(ends, isSameEnd) ||
        (!isForDeadline && sparesWaitingRows(reArm.path, *write.back())))
      continue;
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

/// The arm takes a margin off a stored time, as one for a token's expiry does, and a failure moves that time
/// on by less.
std::optional<FlatRetry> retryWithinMargin(const DurableClass& type, const ReArm& reArm) {
  static const Atom soon{.kind = Atom::Kind::Time, .number = NAN};
  const Origins due = reArm.step().value.origins;
  const auto isStoredTime = [&](const Step& it) { return it.value.origins.has(Source::Adjusted); };
  const auto movesTime = [&](const Step& it) { return due.mentions(*it.place) && it.place->isKnown(); };
  if (!due.has(Source::Adjusted))
    return std::nullopt;
  std::vector<const Term*> margins;
  for (const Path& source : findAll(joined(stepsBefore(reArm.path), {&reArm.step()}),
                                    {{Effect::Return, Effect::Arm}, isStoredTime}))
    forEachTermOf(source.back()->value, [&](const Term& it) {
      if (it.text == "-" && it.right.constant() && it.right.least() > 0.0)
        margins.push_back(&it);
    });
  for (const Path& write : margins.empty()
                               ? std::vector<Path>()
                               : findAll(stepsOf(*reArm.entry->code), {{Effect::Write}, movesTime}))
    for (const auto& [name, time] : partsWrittenBy(*write.back()))
      for (const Term* margin : margins)
        if (const Place cell = memberOf(*write.back()->place, name);
            time.least(Atom::Kind::Time) > 0.0 && time.least(Atom::Kind::Time) <= margin->right.least() &&
            !time.origins.has(Source::Incremented) && isMadeFrom(margin->left, cell) &&
            failureOn(type, write) && !limitOn(type, {reArm.entry, write}).lasts)
          return FlatRetry{
              .reArm = {reArm, write.back()->at}, .time = {&soon, 1}, .marginMs = margin->right.least()};
  return std::nullopt;
}

/// A last resort: what comes before it only uses storage, or has its remote failures handled further down.
bool catchesNoRemoteFailure(const ReArm& onFailure) {
  const auto inCatch = std::ranges::find_if(onFailure.path, &Step::isInCatch);
  if (inCatch == onFailure.path.end())
    return false;
  const Location caught = (*inCatch)->findGuard(std::mem_fn(&Guard::isCatch))->at;
  const std::span<const Step* const> earlier = stepsOf(*(*inCatch)->owner).first((*inCatch)->index);
  const auto start =
      std::ranges::find_if(earlier, [&](const Step* it) { return it->has(Trait::Try) && it->at == caught; });
  const Path tried = start == earlier.end() ? stepsBefore(**inCatch) : Path(start, earlier.end());
  const auto comesHere = [&](const Step& it) {
    return it.is(Effect::Throw) || (it.owner == (*inCatch)->owner ? it.isWaitedFor() : passesRejectionOn(it));
  };
  const auto refuses = [](const Step& it) {
    return it.is(Effect::Remote) ||
           (it.throwsAfter && it.guards && it.guards->all.hasAny({Source::Remote, Source::Failure}));
  };
  const auto mayFail = [](const Step& it) { return !it.is(Effect::Reject) || it.has(Trait::OfUnresolved); };
  const bool usesOnlyStorage =
      reaches(tried, {durableWrites}) && !reaches(tried, {{Effect::Throw, Effect::Reject}, mayFail});
  return (usesOnlyStorage || reaches(tried, {{Effect::Remote}, anyStep, isWaitedFor})) &&
         !reaches(tried, {{Effect::Remote, Effect::Throw}, refuses, comesHere});
}

/// It waits for the platform's own retries to be used up, and no remote failure gets out to cause those.
bool followsOnlyOutage(const ReArm& onFailure) {
  return asksAbout(onFailure.path, Source::RetryCount) &&
         std::ranges::none_of(onFailure.path, &Step::isInCatch) &&
         !reaches(stepsOf(*onFailure.entry->code), {{Effect::Remote}, anyStep, passesRejectionOn});
}

/// Where a count is raised that lengthens the delay and that another branch zeroes.
Location backoffOn(const ReArm& reArm) {
  for (const Place* count : reArm.step().value.origins.places()) {
    const auto find = [&](std::span<const Step* const> from, Change::Kind kind) {
      const auto changes = [&](const Step& it) {
        return changeBy(it, *count).value_or(Change{}).kind == kind;
      };
      return findFirst(from, {{Effect::Assign}, changes});
    };
    const Path raise = find(stepsBefore(reArm.path), Change::Kind::Increment);
    if (!raise.empty() && find(stepsAround(reArm.path), Change::Kind::Clear).empty() &&
        !find(stepsOf(*reArm.entry->code), Change::Kind::Clear).empty())
      return raise.back()->at;
  }
  return {};
}

std::optional<FlatRetry> retryBy(const DurableClass& type, const ReArm& reArm, Scenario failure) {
  if (reArm.failure)
    return isPoll(type, reArm) || catchesNoRemoteFailure(reArm) || followsOnlyOutage(reArm)
               ? std::nullopt
               : std::optional(FlatRetry{reArm, reArm.step().value});
  // Where code out of view says how the run went, only a backoff shows which answer is a failure.
  if (const Location raise = asksAbout(reArm.path, Source::Unresolved) ? backoffOn(reArm) : Location())
    return FlatRetry{{reArm, raise}, reArm.step().value};
  std::optional<FlatRetry> early = retryWithinMargin(type, reArm);
  return early ? early : retryOfKeptWork(type, reArm, failure);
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
  // The platform's count stays at zero for a handler that does not throw.
  const std::optional<double> last = origins.has(Source::RetryCount) ? delay.shortest : delay.longest;
  if (last.value_or(0) >= context.milliseconds("reprobe-seconds") || limit.lasts || (isPaced && !isFixed))
    return true;
  // A count in a field works while the object stays awake, or if the work is lost along with it.
  const auto inField = std::ranges::find_if_not(origins.places(), &Place::isStored);
  retry.memoryCounter = limit.inMemory                                     ? limit.inMemory
                        : delay.grows && inField != origins.places().end() ? *inField
                                                                           : nullptr;
  const bool isAllInMemory = !(handler.code->effects | type.startUp().code->effects).has(Effect::Read) &&
                             !asksAbout(retry.reArm.path, Source::Unresolved);
  return retry.memoryCounter &&
         (delay.longest.value_or(0) < context.milliseconds("hibernation-seconds") || isAllInMemory);
}

bool isWatchdog(const DurableClass& type, const EntryPoint& handler, JobLimits limits) {
  return std::ranges::any_of(handedOffJobs(type, limits), [&](const Detachment* job) {
    return watchdogOf(type, *job).restart.entry == &handler;
  });
}

/// Rows for the application's own D1 database are seldom refused for good, and outages pass.
bool onlyWritesToD1(const EntryPoint& handler) {
  const auto isD1 = [](const Step& it) {
    return it.place || (it.name == "batch" && !it.has(Trait::ToObject));
  };
  return reaches(stepsOf(*handler.code), {{Effect::Remote}, isD1}) &&
         !reaches(stepsOf(*handler.code), {{Effect::Remote}, std::not_fn(isD1)});
}

Finding findingOf(const DurableClass& type, const FlatRetry& retry, const Context& context) {
  constexpr double minuteMs = 60'000;
  const Delay delay = delayUntil(type, retry.time);
  const std::optional<double> period = delay.grows && retry.memoryCounter ? delay.longest : delay.shortest;
  Story story;
  story.reaching(retry.reArm);
  if (retry.armsFirst)
    story.at(retry.reArm.step(), "sets the next alarm first")
        .at(retry.reArm.failure, "if this fails, that alarm replaces the platform's six retries");
  else if (retry.marginMs)
    story.at(retry.reArm.failure, "a failure stores the time of the next try")
        .at(retry.reArm.step(), concat("this is for ", describeDuration(*retry.marginMs),
                                       " before that time, which is already past"));
  else
    story.at(retry.reArm.failure, "the operation fails").at(retry.reArm.step(), "sets the next try");
  Finding finding{
      .at = type.siteOf(retry.reArm.path).at,
      .message = concat(
          ticked(type.name()), " retries a permanent failure ",
          period && !retry.memoryCounter ? concat("every ", describeDuration(*period), " ") : "", "for ever",
          retry.memoryCounter ? concat(", because ", ticked(retry.memoryCounter->describe()),
                                       " is lost when the object hibernates between tries")
                              : ""),
      .label = "no stored count or deadline ends this",
      .help =
          concat(retry.marginMs ? "keep the time of the next try apart from the one that has a margin; " : "",
                 "store the number of tries, make the delay grow with it, and give up after a limit"),
      .evidence = story,
      .severity =
          period >= minuteMs && onlyWritesToD1(*retry.reArm.entry) ? Severity::Note : Severity::Warning,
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
      for (const Scenario failure : {Scenario::Rejecting, Scenario::Refused})
        if (std::optional<FlatRetry> retry = retryBy(type, reArm, failure);
            retry && (retry->marginMs || !slowsOrEnds(type, *retry, context)) &&
            !isWatchdog(type, handler, context.jobLimits())) {
          found.push_back(std::move(*retry));
          break;
        }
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
