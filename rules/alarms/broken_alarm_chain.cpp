#include "checks/facts/alarms.h"
#include "checks/facts/paths.h"
#include "checks/report/rule.h"
#include "parsers/text.h"

namespace durable::rules {
namespace {

/// A way for a chain of alarms to end with work left.
struct ChainBreak {
  enum class Form : uint8_t { SwallowedError, EarlyReturn, Pause, OneBatch };

  Form form;
  Location at;
  /// From the handler to the operation that fails, the `return` or the read.
  Path cause;
  /// The arm that is skipped, or for a pause, the write that ends it.
  const Step* other = nullptr;
};

/// It only notes the error, its time or its count, which parks nothing.
bool onlyNotesFailure(const Step& write) {
  return write.is(Effect::Write) && std::ranges::all_of(partsWrittenBy(write), [](const Slot& part) {
           const Sources sources = sourcesOf(part.value);
           return sources.hasAny({Source::Failure, Source::Clock, Source::Incremented}) &&
                  (!sources.has(Source::Stored) || sources.has(Source::Incremented));
         });
}

/// The `catch` or the `return` that a failure of the operation ends in.
Location endOfFailure(const DurableClass& type, const Path& operation, Scenario scenario) {
  for (auto level = operation.rbegin(); level != operation.rend(); ++level) {
    const Step& call = **level;
    if (scenario == Scenario::Rejecting && !passesRejectionOn(call)) {
      Location nearest;
      for (const Step* it : stepsBefore(call))
        if (it->has(Trait::Try) && it->at.span.begin > call.at.span.begin)
          nearest = it->at;
      if (nearest)
        return nearest;
    }
  }
  for (const Step* call : operation)
    for (const Step* it : stepsAfter(*call))
      if (it->is(Effect::Return) && followsFailure(type, *it) && Paths::in(type, scenario).reaches(*it))
        return it->at;
  return {};
}

/// Whether the failure can get out of the handler, so that the platform retries.
bool throwsOn(const Paths& failing, const Path& operation) {
  const auto rejects = [&](const Step* it) { return failing.mayThrow(*it->owner); };
  return std::ranges::all_of(operation, rejects);
}

/// Success sets the next alarm. A failure neither does that, nor is thrown on, nor is put on record.
std::optional<ChainBreak> breakByFailure(const DurableClass& type, const EntryPoint& handler,
                                         Scenario scenario) {
  const Paths& failing = Paths::in(type, scenario);
  const Search reArms{{Effect::Arm}, [&](const Step& it) { return wakes(type, it, handler); }};
  const Effects endings =
      durableWrites | Effects{Effect::Arm, Effect::Disarm, Effect::Remote, Effect::Escape, Effect::Recovered};
  for (const Path& operation :
       findAll(stepsOf(*handler.code), failing.within({{Effect::Remote}, anyStep, isWaitedFor}))) {
    // A handler that goes on to other calls has only done without this one.
    const auto dealsWithIt = [&](const Step& it) {
      if (it.is(Effect::Remote))
        return it.isInCatch() ? !it.has(Trait::Fetches)
                              : it.at != operation.back()->at && !failureOn(type, type.occurrence(it).path);
      return !onlyNotesFailure(it);
    };
    const std::vector<const Step*> after = stepsAfter(operation);
    const Path skipped = findFirst(after, Paths::in(type, Scenario::Succeeding).within(reArms));
    if (skipped.empty() || reaches(stepsBefore(operation), {{Effect::Arm}}) ||
        reaches(after, failing.within({endings, dealsWithIt})) || throwsOn(failing, operation))
      continue;
    if (const Location end = endOfFailure(type, operation, scenario))
      return ChainBreak{scenario == Scenario::Rejecting ? ChainBreak::Form::SwallowedError
                                                        : ChainBreak::Form::EarlyReturn,
                        end, operation, skipped.back()};
  }
  return std::nullopt;
}

/// An event that lifts the flag which keeps the handler from passing the guard, and sets no alarm.
const Step* releaseWithoutAlarm(const DurableClass& type, const Guard& pause) {
  const Places flags = pause.condition.origins.places();
  bool stopsIfSet = false;
  const bool isFlag = flags.size() == 1 && pause.anyTest([&](const Comparison& test, bool holds) {
    stopsIfSet = !holds;
    return test.operation.empty() && !test.sources().has(Source::Counted);
  });
  if (!isFlag || !type.isDurable(*flags[0]))
    return nullptr;
  const std::vector<Change>& changes = Cells::of(type).changesOf(*flags[0]);
  // Work that is there or not is no pause.
  if (!stopsIfSet &&
      std::ranges::none_of(changes, [](const Change& it) { return it.value.has(Atom::Kind::Boolean); }))
    return nullptr;
  for (const Change& change : changes)
    for (const Occurrence& way :
         change.value.truth() == stopsIfSet ? std::vector<Occurrence>() : type.occurrences(*change.step))
      if (way.entry->isAskedFor() && !change.value.origins.has(Source::Stored) &&
          !reaches(stepsAround(way.path), {{Effect::Arm, Effect::Wipe, Effect::Disarm}, anyStep, anyStep}))
        return change.step;
  return nullptr;
}

/// Where a run that does not pass the guard leaves its function, if it does nothing on the way.
const Step* plainExitAt(const Guard& passed) {
  const Step::Edge* edge = passed.branch->successors;
  while (edge && edge->outcome != (passed.holds ? Step::Outcome::Fails : Step::Outcome::Holds))
    edge = edge->next;
  const Path rest = edge ? joined({edge->to}, stepsAfter(*edge->to)) : Path();
  const auto acts = [](const Step* it) {
    return it->reach().hasAny(durableWrites |
                              Effects{Effect::Arm, Effect::Disarm, Effect::Throw, Effect::Remote});
  };
  const auto exit = std::ranges::find(rest, Effect::Return, &Step::effect);
  if (exit == rest.end() || std::ranges::any_of(rest, acts))
    return nullptr;
  return (*exit)->has(Trait::Implied) ? passed.branch : *exit;
}

/// The handler returns before its work, for a reason that passes without setting an alarm.
std::optional<ChainBreak> breakByReturn(const DurableClass& type, const ReArm& reArm) {
  std::optional<ChainBreak> found;
  findGuard(reArm.path, [&](const Guard& passed) {
    if (passed.form == Guard::Form::PossibleExit || !passed.branch || passed.branch->loop)
      return false;
    const Step* exit = plainExitAt(passed);
    const auto takesWork = [&](const Step& it) {
      return (it.has(Trait::OnRows) || !it.place->isSingle()) && Cells::of(type).isQueue(*it.place) &&
             !passed.condition.origins.mentions(*it.place);
    };
    if (!exit || reaches(stepsBefore(*passed.branch), {{Effect::Arm}}) ||
        !reaches(stepsAfter(*passed.branch), {{Effect::Delete}, takesWork}))
      return false;
    const Path toExit =
        joined({reArm.path.begin(), std::ranges::find(reArm.path, exit->owner, &Step::owner)}, {exit});
    if (reaches(stepsAround({toExit.begin(), toExit.end() - 1}), {{Effect::Arm}}))
      return false;
    if (const Step* release = releaseWithoutAlarm(type, passed))
      found = {ChainBreak::Form::Pause, exit->at, toExit, release};
    else if (passed.condition.origins.sources == Sources{Source::Remote} &&
             Paths::in(type, Scenario::Succeeding).mayStopAt(passed))
      found = {ChainBreak::Form::EarlyReturn, exit->at, toExit, &reArm.step()};
    return found.has_value();
  });
  return found;
}

/// The handler takes a limited batch off a queue, once, and never sets an alarm.
std::optional<ChainBreak> breakByBatch(const DurableClass& type, const EntryPoint& handler) {
  const auto recurs = [&](const Step* arm) {
    return arm->has(Trait::Recurring) && std::ranges::count(type.wokenBy(*arm), &handler) > 0;
  };
  if (handler.code->effects.has(Effect::Arm) || type.isPartlyOutOfView() ||
      std::ranges::any_of(type.steps(Effect::Arm), recurs))
    return std::nullopt;
  const auto repeats = [](const Step* it) { return it->loop || it->has(Trait::Recursive); };
  for (const Path& read : findAll(stepsOf(*handler.code),
                                  {{Effect::Read}, [](const Step& it) { return it.has(Trait::Limited); }})) {
    const Place& queue = *read.back()->place;
    const std::vector<const Step*> after = stepsAfter(read);
    const auto isOfQueue = [&](const Step& it) { return it.place->sharesKeyWith(queue); };
    const auto takesSome = [&](const Step& it) {
      return isOfQueue(it) && !it.has(Trait::EveryRow) &&
             (it.is(Effect::Delete) || std::ranges::any_of(read.back()->filter, [&](const Place* column) {
                return !it.filter.empty() && changeBy(it, *column);
              }));
    };
    // An alarm for each item takes each in its turn.
    const auto addsAndArms = [&](const Step* write) {
      return write->is(Effect::Write) && write->filter.empty() &&
             std::ranges::any_of(type.occurrences(*write), [&](const Occurrence& way) {
               const Path arm = findFirst(stepsAround(way.path), {{Effect::Arm}});
               return !arm.empty() && !arm.back()->has(Trait::Scheduled);
             });
    };
    const auto goesOn = [&](const Step& it) {
      return it.has(Trait::Recursive) || (it.loop && reaches(it, {{Effect::Read}, isOfQueue}));
    };
    if (std::ranges::none_of(read, repeats) && reaches(after, {{Effect::Delete, Effect::Write}, takesSome}) &&
        !reaches(after, {{Effect::Read, Effect::Call}, goesOn}) &&
        std::ranges::any_of(Cells::of(type).changersOf(queue), addsAndArms))
      return ChainBreak{ChainBreak::Form::OneBatch, read.back()->at, read};
  }
  return std::nullopt;
}

std::optional<ChainBreak> breakOf(const DurableClass& type, const EntryPoint& handler) {
  const std::vector<ReArm>& reArms = reArmsOf(type, handler);
  if (reArms.empty())
    return breakByBatch(type, handler);
  for (const Scenario scenario : {Scenario::Rejecting, Scenario::Refused})
    if (std::optional<ChainBreak> found = breakByFailure(type, handler, scenario))
      return found;
  for (const ReArm& reArm : reArms)
    if (std::optional<ChainBreak> found = reArm.failure ? std::nullopt : breakByReturn(type, reArm))
      return found;
  return std::nullopt;
}

Finding breakFinding(const DurableClass& type, const EntryPoint& handler, const ChainBreak& found) {
  const std::string name = concat(describe(handler), " of ", ticked(type.name()));
  const std::string_view arming =
      handler.role == Role::Scheduled ? "schedule the next run" : "set the next alarm";
  const Step& cause = *found.cause.back();
  Story story;
  story.reaching({&handler, found.cause});
  if (found.form == ChainBreak::Form::OneBatch)
    return {.at = found.at,
            .message = concat(name, " takes one limited batch of ", ticked(cause.place->describe()),
                              " and sets no further alarm, so the rest waits until something else does"),
            .label = "the rest is left behind",
            .help = concat(arming, " when the batch was full, or loop until nothing is left"),
            .evidence = story};
  if (found.form == ChainBreak::Form::Pause)
    return {.at = found.at,
            .message = concat(name, " stops while it is paused, and ending the pause sets no alarm, so the "
                                    "stored work never resumes"),
            .label = "the chain of alarms ends here",
            .help = concat(arming, " where the pause ends"),
            .evidence = story.at(*found.other, "ends the pause, and sets no alarm")};
  const bool isSwallowed = found.form == ChainBreak::Form::SwallowedError;
  if (cause.is(Effect::Remote))
    story.at(cause, isSwallowed ? "this rejects" : "this is answered with an error status");
  return {.at = found.at,
          .message = concat(isSwallowed ? "one error caught here" : "this early exit", " stops ", name,
                            ": nothing sets the next alarm and the platform does not retry, so the rest of "
                            "the work is never done"),
          .label = "skips the next alarm",
          .help = concat("throw, so that the platform retries six times; or store a count of tries, ", arming,
                         " with a delay that grows with it, and give up after a limit"),
          .evidence = story.at(*found.other, "this is skipped")};
}

void checkBrokenAlarmChain(const DurableClass& type, Context& context) {
  for (const EntryPoint& handler : type.entries())
    if (const std::optional<ChainBreak> found = handler.isWake() ? breakOf(type, handler) : std::nullopt)
      context.report(breakFinding(type, handler, *found));
}

} // namespace

Rule brokenAlarmChain() {
  return {.name = "broken-alarm-chain",
          .summary = "A chain of alarms ends while its work is unfinished.",
          .checkClass = checkBrokenAlarmChain};
}

} // namespace durable::rules
