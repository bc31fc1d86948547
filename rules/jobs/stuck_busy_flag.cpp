#include "checks/facts/recovery.h"
#include "checks/fixes/fixes.h"
#include "checks/report/rule.h"
#include "parsers/text.h"

namespace durable::rules {
namespace {

using Kind = Atom::Kind;

/// A guard against running twice that stays set.
struct StuckFlag {
  /// Its path ends where the flag is set.
  Occurrence set;
  const Guard* check;
  /// In memory: the `await` whose rejection skips the reset.
  const Step* rejection = nullptr;
  const Step* reset = nullptr;
  /// In storage: the job whose watchdog it turns away.
  const Detachment* job = nullptr;
};
bool sets(const Step& step, const Place& place) {
  return step.place && step.place->overlaps(place) && step.place->key == place.key;
}

/// It sets `true` or a word such as "flushing", or adds a key to a set.
bool raisesFlag(const Step& step) {
  const bool isSet =
      (step.value.has(Kind::Boolean) || step.value.has(Kind::String)) && step.value.truth() == true;
  return step.place && !step.has(Trait::OnShortLived) && (isSet || step.has(Trait::AddsKey));
}

/// The check on the path that turns a second run away while the flag is set.
const Guard* reentryCheck(const Step& set, const Path& path) {
  const std::string_view word = set.has(Trait::AddsKey) ? "" : set.value.string();
  return findGuard(path, [&](const Guard& guard) {
    return !guard.condition.origins.has(Source::Clock) && guard.form != Guard::Form::PossibleExit &&
           guard.anyTest([&](const Comparison& test, bool holds) {
             const bool turnsAway = word.empty() ? !holds && test.operation.empty()
                                                 : test.operation == "==" && !test.right.string().empty() &&
                                                       holds != (test.right.string() == word);
             return turnsAway && std::ranges::count(test.left.origins.places(), set.place) > 0;
           });
  });
}

/// Whether the check passes again once the flag holds this value.
bool letsIn(const Guard& check, const Step& set, const Value& value) {
  if (set.has(Trait::AddsKey) || !set.value.has(Kind::String))
    return value.truth() == false;
  return check.anyTest([&](const Comparison& test, bool holds) {
    return test.left.origins.mentions(*set.place) && holds == (test.right.string() == value.string());
  });
}

/// For the callback of a `.then`: the promise before it, if that may reject.
const Step* promiseBeforeThen(const Step& callback) {
  if (!callback.has(Trait::Continuation))
    return nullptr;
  const Step* promise = callback.owner->steps[callback.index - 1];
  const bool mayReject = promise->is(Effect::Remote) || (promise->callee && promise->callee->mayReject);
  return mayReject ? promise : nullptr;
}

void addMemoryFlags(const DurableClass& type, std::vector<StuckFlag>& found) {
  for (const Step* set : type.steps(Effect::Assign)) {
    const Guard* check = raisesFlag(*set) && !set->place->isStored() ? reentryCheck(*set, {set}) : nullptr;
    if (!check)
      continue;
    const Search lowers{
        {Effect::Assign},
        [&](const Step& step) { return step.place == set->place && letsIn(*check, *set, step.value); },
        anyStep};
    const Path reset = findFirst(
        stepsAfter(*set), {lowers.effects, lowers.accept, [](const Step& step) {
                             return (step.isWaitedFor() || promiseBeforeThen(step)) && !step.isInCatch();
                           }});
    if (reset.empty() || type.isDurable(*set->place))
      continue;
    if (const Step* promise = promiseBeforeThen(*reset[0])) {
      if (findFirst(stepsAfter(*reset[0]), {lowers.effects, lowers.accept, anyStep}).empty())
        found.push_back({type.occurrence(*set), check, promise, reset.back()});
      continue;
    }
    const auto isReset = [&](const Step& step) {
      return step.has(Trait::Speculative) ||
             (&step != set && reaches(step, lowers) &&
              (step.is(Effect::Assign) || !step.reach().hasAny(waits) || step.isDetached()));
    };
    for (const Step* step : stepsAfter(*set))
      if (step->is(Effect::Reject) && step->index < reset[0]->index && !step->has(Trait::Speculative) &&
          exitAvoiding(*step, isReset) && std::ranges::none_of(stepsBefore(*step), [&](const Step* earlier) {
            return earlier->index > set->index && isReset(*earlier);
          })) {
        found.push_back({type.occurrence(*set), check, step, reset.back()});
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
  for (const Path& set : findAll(firstRun, {{Effect::Write}, raisesFlag})) {
    const Step& write = *set.back();
    // What the job writes once it has done its work is an outcome, not a flag.
    const bool isOutcome = std::ranges::count(job.steps, set[0]) > 0 && !comesBefore(set, job.job.path);
    const Guard* check = isOutcome ? nullptr : reentryCheck(write, resumed);
    const Search releases{durableWrites, [&](const Step& step) { return sets(step, *write.place); },
                          outsideJob};
    // A check that also asks a field, which a restart clears, may let the watchdog in.
    if (check && !check->condition.origins.has(Source::Field) &&
        findFirst(stepsOf(*restart.entry->code), releases).empty() &&
        findFirst(stepsOf(*type.startUp().code), releases).empty())
      found.push_back({type.occurrence(write), check, nullptr, nullptr, &job});
  }
}

std::vector<StuckFlag> stuckFlags(const DurableClass& type, JobLimits limits) {
  std::vector<StuckFlag> found;
  addMemoryFlags(type, found);
  for (const Detachment* job : handedOffJobs(type, limits))
    addStoredFlag(type, *job, found);
  return found;
}

void checkStuckBusyFlag(const DurableClass& type, Context& context) {
  for (const StuckFlag& flag : stuckFlags(type, context.jobLimits())) {
    const std::string name = ticked(flag.set.step().place->describe());
    Finding finding{.at = flag.set.step().at, .label = "set here"};
    Story story;
    if (flag.job) {
      finding.message =
          concat(name, " is in storage, so after a restart it turns away the watchdog that should resume ",
                 flag.job->subject());
      finding.help = "keep this guard in a field, which a restart clears, or store a lease that expires";
      finding.overrules.push_back({"missing-watchdog", flag.job->at});
      story.reaching(flag.set).at(flag.check->at, "the flag of the run that was cut off is still set");
    } else {
      finding.message = concat("one rejected `await` leaves ", name,
                               " set, and later calls are turned away until the object restarts");
      finding.help = "reset it in a `finally` block";
      finding.fixes = fixes::resetInFinally(flag.set.step());
      story.at(flag.check->at, "turns calls away while it is set")
          .at(*flag.rejection, "if this rejects, the reset is skipped")
          .at(*flag.reset, "the reset");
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
