#include "checks/facts/claims.h"
#include "checks/facts/paths.h"
#include "checks/facts/recovery.h"
#include "checks/fixes/fixes.h"
#include "checks/report/rule.h"
#include "parsers/text.h"

#include <iterator>

namespace durable::rules {
namespace {

using Kind = Atom::Kind;

/// A guard against running twice that stays set.
struct StuckFlag {
  /// Its path ends where the flag is set.
  Occurrence set;
  const Guard* check;
  /// In memory: the `await` whose rejection skips the reset, or the `return` that does after a failure.
  const Step* rejection = nullptr;
  const Step* reset = nullptr;
  /// In storage: the job whose watchdog it turns away.
  const Detachment* job = nullptr;
  /// In storage: the detached call that a restart may cut off, with nothing to make up for it.
  const Step* cutOff = nullptr;
};

bool sets(const Step& step, const Place& place) {
  return step.place && step.place->overlaps(place) && step.place->key == place.key;
}

bool raisesFlag(const Step& step) {
  return step.place && Mark{&step, *step.place, step.value}.isFlag();
}

/// SQLite has no booleans, so a stored flag may be a 1, and it may be one column of a row.
std::optional<Mark> storedFlagOf(const Step& write) {
  for (const Mark& mark : marksBy(write))
    if ((write.has(Trait::OnRows) ? !write.filter.empty() && !mark.cell.member.empty()
                                  : mark.cell.member == write.place->member) &&
        (mark.isFlag() || (mark.value.constant() && mark.value.least() == 1.0)))
      return mark;
  return std::nullopt;
}

/// The check on the path that turns a second run away while the flag is set.
const Guard* reentryCheck(const Step& set, const Path& path) {
  return checkAgainst({&set, *set.place, set.value}, path);
}

/// Whether the check passes again once the flag holds this value.
bool letsIn(const Guard& check, const Step& set, const Value& value) {
  if (set.has(Trait::AddsKey) || !set.value.has(Kind::String))
    return value.truth() == false;
  return check.anyTest([&](const Comparison& test, bool holds) {
    return test.left.origins.mentions(*set.place) && holds == (test.right.string() == value.string());
  });
}

/// The flag is raised past its own check, success always lowers it, and a rejection does not.
std::optional<StuckFlag> skippedReset(const DurableClass& type, const Occurrence& set) {
  const Step& raise = set.step();
  const Guard* check = reentryCheck(raise, set.path);
  if (!check)
    return std::nullopt;
  // A stored phase moves on to another, and need not let calls in again.
  const bool isDurable = type.isDurable(*raise.place);
  const auto lowers = [&](const Step& step) {
    const bool movesOn = isDurable && step.value.constant() && step.value.string() != raise.value.string();
    return step.place == raise.place &&
           (movesOn || step.is(Effect::Delete) || letsIn(*check, raise, step.value));
  };
  const Search toReset{stateChanges, lowers, anyStep};
  for (const Step* from : set.path) {
    if (from->owner != check->branch->owner)
      continue;
    const Path reset = findFirst(stepsAfter(*from), {stateChanges, lowers, [](const Step& step) {
                                                       return (step.isWaitedFor() || rejectionBefore(step)) &&
                                                              !step.isInCatch();
                                                     }});
    if (reset.empty())
      return std::nullopt;
    const Step* rejection = rejectionBefore(*reset[0]);
    if (rejection && reaches(stepsAfter(*reset[0]), toReset))
      return std::nullopt;
    // Only a rejection on the way to the reset skips it.
    const Step* exit = rejection ? nullptr : Paths(type, Scenario::Any, toReset).exitAfter(*from);
    // The failure may be caught, and still lead past the reset.
    if (exit && !exit->is(Effect::Reject) && Paths(type, Scenario::Succeeding, toReset).mustAfter(*from))
      rejection = Paths(type, Scenario::Rejecting, toReset).exitAfter(*from);
    if (exit && exit->is(Effect::Reject) &&
        std::ranges::count(exit->value.atoms(), from, promisedStep) == 0 &&
        std::ranges::any_of(stepsBefore(*reset[0]),
                            [&](const Step* it) { return it->is(Effect::Await) && it->at == exit->at; }))
      rejection = exit;
    const auto callerMends = [&](const Step* call) {
      return reaches(stepsAfter(*call), {stateChanges, lowers, [&](const Step& it) {
                                           return Paths::in(type, Scenario::Rejecting).reaches(it);
                                         }});
    };
    if (rejection && std::none_of(set.path.begin(), std::ranges::find(set.path, from), callerMends))
      return StuckFlag{set, check, rejection, reset.back()};
  }
  return std::nullopt;
}

/// Callers share a promise in a field, which clears the field as it succeeds and not if it rejects.
std::optional<StuckFlag> keptRejection(const DurableClass& type, const Step& keep) {
  const Step* call = promisedStep(*keep.value.find(Kind::Pending));
  const Guard* check =
      keep.findGuard([&](const Guard& it) { return it.condition.origins.mentions(*keep.place); });
  if (!call || !call->callee || !check || keep.value.find(Kind::Pending)->flag)
    return std::nullopt;
  const auto clears = [&](const Step& it) { return it.place == keep.place && it.value.isNothing(); };
  const Search toReset{{Effect::Assign}, clears, anyStep};
  const std::vector<Path> resets = findAll(joined({call}, stepsAfter(keep)), toReset);
  if (resets.size() != 1 || resets[0].back()->isInCatch())
    return std::nullopt;
  const Step& reset = *resets[0].back();
  const auto asksAboutIt = [&](const Value& it) { return it.origins.mentions(*keep.place); };
  for (const Path& remote : findAll(std::array{call}, {{Effect::Remote}, anyStep, [&](const Step& it) {
                                                         return &it == call || passesRejectionOn(it);
                                                       }}))
    if (const Step* exit = Paths(type, Scenario::Any, toReset, asksAboutIt)
                               .exitAfter(reset.owner == keep.owner ? keep : *remote[1]);
        exit && exit->is(Effect::Reject) && (reset.owner == keep.owner || reset.owner == call->callee))
      return StuckFlag{type.occurrence(keep), check, exit, &reset};
  return std::nullopt;
}

void addSkippedResets(const DurableClass& type, std::vector<StuckFlag>& found) {
  for (const Step* raise : joined(type.steps(Effect::Assign), type.steps(Effect::Write))) {
    if (raise->keepsPromise() && raise->keepsInField())
      if (std::optional<StuckFlag> stuck = keptRejection(type, *raise))
        found.push_back(std::move(*stuck));
    if (!raisesFlag(*raise) || raise->place->isStored() != raise->is(Effect::Write))
      continue;
    // What is stored may be put right by a later wake.
    const bool mayBeReleased =
        type.isDurable(*raise->place) && (std::ranges::any_of(type.entries(), &EntryPoint::isWake) ||
                                          type.startUp().code->effects.hasAny(durableWrites));
    for (const Occurrence& set :
         mayBeReleased ? std::vector<Occurrence>() : type.occurrences(*raise, anyStep))
      if (std::optional<StuckFlag> stuck = skippedReset(type, set)) {
        found.push_back(std::move(*stuck));
        break;
      }
  }
}

void addStoredFlag(const DurableClass& type, const Detachment& job, std::vector<StuckFlag>& found) {
  const Occurrence restart = watchdogOf(type, job).restart;
  if (!restart)
    return;
  const Path resumed =
      joined({restart.path.begin(), restart.path.end() - 1}, findFirst(std::array{&restart.step()}, {waits}));
  std::vector<const Step*> firstRun = stepsBefore(job.start.path);
  std::ranges::copy(job.steps, std::back_inserter(firstRun));
  const auto outsideJob = [&](const Step& step) { return step.startsNow() && &step != &restart.step(); };
  for (const Path& set : findAll(firstRun, {{Effect::Write}})) {
    const Step& write = *set.back();
    const std::optional<Mark> flag = storedFlagOf(write);
    // What the job writes once it has done its work is an outcome, not a flag.
    const bool isOutcome = std::ranges::count(job.steps, set[0]) > 0 && !comesBefore(set, job.job.path);
    const Guard* check = isOutcome || !flag ? nullptr : checkAgainst(*flag, resumed);
    const Search releases{durableWrites, [&](const Step& step) { return sets(step, *write.place); },
                          outsideJob};
    // A check that also asks a field, which a restart clears, may let the watchdog in.
    if (check && !check->condition.origins.has(Source::Field) &&
        !reaches(stepsOf(*restart.entry->code), releases) &&
        !reaches(stepsOf(*type.startUp().code), releases))
      found.push_back({type.occurrence(write), check, nullptr, nullptr, &job});
  }
}

/// The flag waits for the answer to one detached call. That is too little to be a job, which would need a
/// watchdog.
void addFlagOfLoneCall(const DurableClass& type, std::span<const Step* const> work,
                       std::vector<StuckFlag>& found) {
  const Path call = findFirst(work, {{Effect::Remote}, [&](const Step& it) { return !isQuick(type, it); }});
  for (const Occurrence& start : call.empty() ? std::vector<Occurrence>() : type.occurrences(*work[0]))
    for (const Path& set :
         findAll(start.entry->isAskedFor() ? stepsBefore(start.path) : Path(), {{Effect::Write}}))
      for (const Mark& mark : marksBy(*set.back())) {
        const Search changes{durableWrites,
                             [&](const Step& it) { return !it.place || changeBy(it, mark.cell); }};
        const auto mayRelease = [&](const EntryPoint& it) {
          return (it.isWake() || it.role == Role::StartUp) && reaches(stepsOf(*it.code), changes);
        };
        const Guard* check = mark.isFlag() ? checkAgainst(mark, start.path) : nullptr;
        if (check && !check->condition.origins.has(Source::Field) && reaches(work, changes) &&
            std::ranges::none_of(type.entries(), mayRelease) && !type.isPartlyOutOfView()) {
          found.push_back(
              {.set = {start.entry, branchOff(start.path, set)}, .check = check, .cutOff = call.back()});
          return;
        }
      }
}

std::vector<StuckFlag> stuckFlags(const DurableClass& type, JobLimits limits) {
  std::vector<StuckFlag> found;
  addSkippedResets(type, found);
  for (const Detachment* job : handedOffJobs(type, limits))
    addStoredFlag(type, *job, found);
  for (const std::vector<const Step*>& work : detachedWork(type))
    if (!Jobs::of(type, limits).startedBy(work) &&
        std::ranges::none_of(handedOffJobs(type, limits),
                             [&](const Detachment* it) { return it->steps[0] == work[0]; }))
      addFlagOfLoneCall(type, work, found);
  return found;
}

void checkStuckBusyFlag(const DurableClass& type, Context& context) {
  for (const StuckFlag& flag : stuckFlags(type, context.jobLimits())) {
    const std::string name = ticked(flag.set.step().place->describe());
    Finding finding{.at = (flag.cutOff ? type.siteOf(flag.set.path) : sourceOfValue(flag.set.path)).at,
                    .label = "set here"};
    Story story;
    if (flag.job) {
      finding.message =
          concat(name, " is in storage, so after a restart it turns away the watchdog that should resume ",
                 flag.job->subject());
      finding.help = "keep this guard in a field, which a restart clears, or store a lease that expires";
      finding.overrules.push_back({"missing-watchdog", flag.job->at});
      story.reaching(flag.set).at(flag.check->at, "the flag of the run that was cut off is still set");
    } else if (flag.cutOff) {
      finding.message =
          concat("a deploy or restart during ", describeOperation(*flag.cutOff), " leaves the mark in ", name,
                 " set for good, and later calls are turned away");
      finding.help = "store the time with the mark, and let a call in once the mark is too old";
      story.reaching(flag.set)
          .at(flag.check->at, "turns calls away while it is set")
          .at(*flag.cutOff, "nothing takes this up again");
    } else {
      const bool isCaught = flag.rejection->is(Effect::Return) || flag.rejection->is(Effect::Throw);
      finding.message = concat(isCaught ? "one failure" : "one rejected `await`", " leaves ", name,
                               " set, and later calls are turned away ",
                               !flag.set.step().keepsPromise() && type.isDurable(*flag.set.step().place)
                                   ? "for good, since it is stored"
                                   : "until the object restarts");
      finding.help = "reset it in a `finally` block";
      if (!flag.set.step().keepsPromise())
        finding.fixes = fixes::resetInFinally(flag.set.step());
      story.at(flag.check->at, "turns calls away while it is set")
          .at(*flag.rejection,
              isCaught ? "after a failure, this skips the reset" : "if this rejects, the reset is skipped")
          .at(*flag.reset, "this would reset it");
    }
    finding.evidence = story;
    context.report(std::move(finding));
  }
}

} // namespace

Rule stuckBusyFlag() {
  return {.name = "stuck-busy-flag",
          .summary = "A guard against running twice stays set.",
          .thresholds = jobThresholds(),
          .checkClass = checkStuckBusyFlag};
}

} // namespace durable::rules
