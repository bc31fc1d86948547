#include "checks/facts/job_state.h"

#include "checks/facts/guards.h"
#include "checks/platform/vocabulary.h"
#include "parsers/text.h"

namespace durable {
namespace {

using Kind = Atom::Kind;
bool sets(const Step& step, const Place& place) {
  return step.place && step.place->overlaps(place) && step.place->key == place.key;
}

std::optional<LostInput> inputOnlyInField(const DurableClass& type, const Detachment& job,
                                          const Occurrence& restart) {
  const Search keptInput{{Effect::Assign}, [&](const Step& step) {
                           return step.place && step.value.origins.has(Source::Input) &&
                                  !step.has(Trait::OnShortLived) && !type.isDurable(*step.place);
                         }};
  for (const Path& kept : findAll(stepsBefore(job.start.path), keptInput)) {
    const Place& field = *kept.back()->place;
    const auto isField = [&](const Step& step) { return step.place && step.place->sharesKeyWith(field); };
    const bool isPassed = std::ranges::any_of(restart.step().arguments,
                                              [&](const Value& it) { return it.origins.mentions(field); });
    const Path use =
        findFirst(isPassed ? stepsBefore(restart.path) : Path{&restart.step()}, {{Effect::Recall}, isField});
    if (!use.empty() && findFirst(stepsOf(*restart.entry->code), {{Effect::Assign},
                                                                  [&](const Step& step) {
                                                                    return isField(step) &&
                                                                           !step.has(Trait::Mutates) &&
                                                                           step.value.open;
                                                                  }})
                            .empty())
      return LostInput{LostInput::Form::OnlyInField, kept.back(), use.back(), restart};
  }
  return std::nullopt;
}

/// The restart passes nothing, or an empty stand-in, for what the hand-off passed from its caller.
std::optional<LostInput> inputOnlyInArgument(const Detachment& job, const Occurrence& restart) {
  const Step& again = restart.step();
  const auto first = std::ranges::find_if(job.job.path, [&](const Step* step) {
    return step->callee && step->callee->function == again.callee->function;
  });
  if (first == job.job.path.end() || again.callee->effects.has(Effect::Read))
    return std::nullopt;
  for (size_t i = 0; i < (*first)->arguments.size(); ++i) {
    const Value passed = again.argument(i);
    const Atom* object = passed.find(Kind::Object);
    const bool isEmpty = !passed.open && (passed.isNothing() || (object && object->object->length == 0U));
    if ((*first)->arguments[i].origins.has(Source::Input) && isEmpty)
      return LostInput{LostInput::Form::OnlyInArgument, *first, &again, restart};
  }
  return std::nullopt;
}

/// The restart reads a key whose first write of the input comes after the job's first wait.
std::optional<LostInput> inputStoredLate(const DurableClass& type, const Detachment& job,
                                         const Occurrence& restart) {
  for (const Path& write : findAll(job.steps, {{Effect::Write}, [](const Step& step) {
                                                 return step.value.origins.has(Source::Input) &&
                                                        !step.value.origins.has(Source::Remote) &&
                                                        !step.has(Trait::UsesSql);
                                               }})) {
    const Place& key = *write.back()->place;
    const bool isArgument = std::ranges::any_of(
        restart.step().arguments, [&](const Value& value) { return value.origins.mentions(key); });
    const bool followsWait =
        !findFirst(stepsBefore(Path(write.begin() + 1, write.end())), {waits, anyStep, isWaitedFor}).empty();
    const bool isStoredEarlier = std::ranges::any_of(type.steps(Effect::Write), [&](const Step* other) {
      return other->at != write.back()->at && other->place->sharesKeyWith(key);
    });
    if (isArgument && followsWait && !isStoredEarlier)
      return LostInput{LostInput::Form::StoredLate, write.back(), &restart.step(), restart};
  }
  return std::nullopt;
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

} // namespace

std::optional<LostInput> lostInputOf(const DurableClass& type, const Detachment& job) {
  const Occurrence restart = watchdogOf(type, job).restart;
  if (!restart)
    return std::nullopt;
  if (auto lost = inputOnlyInField(type, job, restart))
    return lost;
  if (auto lost = inputOnlyInArgument(job, restart))
    return lost;
  return inputStoredLate(type, job, restart);
}

std::vector<StuckFlag> stuckFlags(const DurableClass& type, JobLimits limits) {
  std::vector<StuckFlag> found;
  addMemoryFlags(type, found);
  for (const Detachment* job : handedOffJobs(type, limits))
    addStoredFlag(type, *job, found);
  return found;
}

} // namespace durable
