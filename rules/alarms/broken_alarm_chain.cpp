#include "checks/facts/paths.h"
#include "checks/facts/purposes.h"
#include "checks/facts/requests.h"
#include "checks/report/rule.h"
#include "checks/trace/query.h"
#include "parsers/text.h"

#include <cmath>

namespace durable::rules {
namespace {

std::string nameOfHandler(const DurableClass& type, const EntryPoint& handler) {
  return concat(describe(handler), " of ", ticked(type.name()));
}

std::string_view armingBy(const EntryPoint& handler) {
  return handler.role == Role::Scheduled ? "schedule the next run" : "set the next alarm";
}

Finding skippedArm(const DurableClass& type, const EntryPoint& handler, Location at, std::string_view cause,
                   std::vector<Evidence> story) {
  return {.at = at,
          .message = concat(cause, " stops ", nameOfHandler(type, handler),
                            ": nothing sets the next alarm and the platform does not retry, so the rest of "
                            "the work is never done"),
          .label = "skips the next alarm",
          .help = concat("throw, so that the platform retries six times; or store a count of tries, ",
                         armingBy(handler), " with a delay that grows with it, and give up after a limit"),
          .evidence = std::move(story)};
}

Finding restLeft(const DurableClass& type, const Occurrence& take, std::string_view part,
                 std::string_view help) {
  return {.at = type.siteOf(take.path).at,
          .message = concat(nameOfHandler(type, *take.entry), " takes ", part,
                            " and sets no further alarm, so the rest waits until something else does"),
          .label = "the rest is left behind",
          .help = concat(armingBy(*take.entry), help),
          .evidence = Story().reaching(take)};
}

/// It only notes the error, its time or its count, which parks nothing.
bool onlyNotesFailure(const Step& write) {
  return write.is(Effect::Write) && std::ranges::all_of(partsWrittenBy(write), [](const Slot& part) {
           const Sources sources = sourcesOf(part.value);
           return sources.hasAny({Source::Failure, Source::Clock, Source::Incremented}) &&
                  (!sources.has(Source::Stored) || sources.has(Source::Incremented));
         });
}

/// Where the operation's rejection is caught. Empty if it is thrown on, or if no `try` is what takes it.
Path caughtRejectionOf(const Path& operation) {
  const auto call = std::find_if_not(operation.rbegin(), operation.rend(),
                                     [](const Step* it) { return passesRejectionOn(*it); });
  for (const Step* it : call == operation.rend() ? Path() : stepsAfter(**call))
    if (it->is(Effect::Reject) && std::ranges::count(it->value.atoms(), *call, promisedStep) > 0)
      return branchOff(operation, {it});
  return {};
}

/// The `catch` that takes a rejection, or else the `return` that the failure ends in.
Location endOfFailure(const DurableClass& type, const Path& failure, const Paths& failing) {
  const Step& last = *failure.back();
  Location nearest;
  for (const Step* it : last.is(Effect::Reject) ? stepsBefore(last) : Path())
    if (it->has(Trait::Try) && it->at.span.begin > last.at.span.begin)
      nearest = it->at;
  if (nearest)
    return nearest;
  for (const Step* it : stepsAfter(failure))
    if (it->is(Effect::Return) && followsFailure(type, *it) && failing.reaches(*it))
      return it->at;
  return {};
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

/// Success sets the next alarm. A failure neither does that, nor is thrown on, nor is put on record.
std::optional<Finding> breakByFailure(const DurableClass& type, const EntryPoint& handler,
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
    const Path skipped =
        findFirst(stepsAfter(operation), Paths::in(type, Scenario::Succeeding).within(reArms));
    const Path caught = scenario == Scenario::Rejecting ? caughtRejectionOf(operation) : Path();
    const Path& failure = caught.empty() ? operation : caught;
    // A `catch` further in has its turn first, also if it can throw again.
    std::vector<const Step*> handling = stepsAfter(operation);
    std::erase_if(handling, [](const Step* it) { return !it->isInCatch(); });
    if (skipped.empty() || reaches(stepsBefore(operation), {{Effect::Arm}}) ||
        reaches(joined(handling, stepsAfter(failure)), failing.within({endings, dealsWithIt})) ||
        std::ranges::all_of(operation, [&](const Step* it) { return failing.mayThrow(*it->owner); }))
      continue;
    // A helper may turn the failure into a result, on which its caller throws.
    if (failing.mayThrow(*handler.code) &&
        reaches(stepsAfter(failure),
                failing.within({{Effect::Throw}, [](const Step& it) { return it.throwsAfter; }})))
      continue;
    const Location end = endOfFailure(type, failure, failing);
    if (!end)
      continue;
    const bool rejects = scenario == Scenario::Rejecting;
    Story story;
    story.reaching({&handler, operation})
        .at(*operation.back(), rejects ? "this rejects" : "this is answered with an error status");
    // A cure for the `catch` alone would leave these.
    for (const Guard* passed = skipped[0]->guards; passed; passed = passed->outer)
      if (const Step* exit = passed->branch && passed->condition.origins.has(Source::Remote)
                                 ? plainExitAt(*passed)
                                 : nullptr;
          exit && exit->at != end)
        story.at(*exit, "an answer can also end it here");
    return skippedArm(type, handler, end, rejects ? "one error caught here" : "this early exit",
                      story.at(*skipped.back(), "this is skipped"));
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

/// The handler returns before its work, for a reason that passes without setting an alarm.
std::optional<Finding> breakByReturn(const DurableClass& type, const ReArm& reArm) {
  std::optional<Finding> found;
  findGuard(reArm.path, [&](const Guard& passed) {
    if (passed.form == Guard::Form::PossibleExit || !passed.branch || passed.branch->loop)
      return false;
    const Step* exit = plainExitAt(passed);
    const auto takesWork = [&](const Step& it) {
      // One stored list is a queue if the next alarm is set while it has items.
      const auto asksIfAny = [&](const Guard& guard) {
        return guard.condition.origins.has(Source::Counted) && guard.condition.origins.mentions(*it.place);
      };
      const bool isQueue = it.has(Trait::OnRows) || !it.place->isSingle()
                               ? it.is(Effect::Delete) && Cells::of(type).isQueue(*it.place)
                               : findGuard(reArm.path, asksIfAny) != nullptr;
      return isQueue && !passed.condition.origins.mentions(*it.place);
    };
    if (!exit || reaches(stepsBefore(*passed.branch), {{Effect::Arm}}) ||
        !reaches(stepsAfter(*passed.branch), {{Effect::Delete, Effect::Write}, takesWork}))
      return false;
    const Path toExit = branchOff(reArm.path, {exit});
    if (reaches(stepsAround({toExit.begin(), toExit.end() - 1}), {{Effect::Arm}}))
      return false;
    const EntryPoint& handler = *reArm.entry;
    Story story;
    story.reaching({&handler, toExit});
    if (const Step* release = releaseWithoutAlarm(type, passed))
      found = {.at = exit->at,
               .message =
                   concat(nameOfHandler(type, handler), " stops while it is paused, and ending the pause "
                                                        "sets no alarm, so the stored work never resumes"),
               .label = "the chain of alarms ends here",
               .help = concat(armingBy(handler), " where the pause ends"),
               .evidence = story.at(*release, "ends the pause, and sets no alarm")};
    else if (passed.condition.origins.sources == Sources{Source::Remote} &&
             Paths::in(type, Scenario::Succeeding).mayStopAt(passed))
      found =
          skippedArm(type, handler, exit->at, "this early exit", story.at(reArm.step(), "this is skipped"));
    return found.has_value();
  });
  return found;
}

bool keepsFirstFew(const Step& write) {
  const Atom* list = write.value.find(Atom::Kind::Object);
  return write.value.has(Atom::Kind::Portion) ||
         (list && list->object->extent && list->object->extent->most > 0 &&
          std::isfinite(list->object->extent->most));
}

/// The handler takes a limited batch off a queue, once.
std::optional<Finding> breakByBatch(const DurableClass& type, const EntryPoint& handler) {
  const auto repeats = [](const Step* it) { return it->loop || it->has(Trait::Recursive); };
  for (const Path& read :
       findAll(stepsOf(*handler.code), {{Effect::Read}, [](const Step& it) {
                                          return it.has(Trait::Limited) ||
                                                 (it.has(Trait::Sliced) && !it.has(Trait::OnRows));
                                        }})) {
    const Place& queue = *read.back()->place;
    const std::vector<const Step*> after = stepsAfter(read);
    const auto isOfQueue = [&](const Step& it) { return it.place->sharesKeyWith(queue); };
    const auto takesSome = [&](const Step& it) {
      // A list that is only cut to length loses its tail, which nothing has worked on.
      if (queue.isSingle() && !it.has(Trait::OnRows))
        return isOfQueue(it) && isMadeFrom(it.value, queue) &&
               reaches(after, {{Effect::Remote}, [&](const Step& call) { return isGiven(call, queue); }}) &&
               !keepsFirstFew(it);
      return isOfQueue(it) && !it.has(Trait::EveryRow) &&
             (it.is(Effect::Delete) || std::ranges::any_of(read.back()->filter, [&](const Place* column) {
                return !it.filter.empty() && changeBy(it, *column);
              }));
    };
    // An alarm for each item takes each in its turn.
    const auto addsAndArms = [&](const Step* write) {
      const Step* arm = write->filter.empty() ? armBeside(type, *write) : nullptr;
      return arm && !arm->has(Trait::Scheduled);
    };
    const auto goesOn = [&](const Step& it) {
      return it.has(Trait::Recursive) || (it.loop && reaches(it, {{Effect::Read}, isOfQueue}));
    };
    if (std::ranges::none_of(read, repeats) && reaches(after, {{Effect::Delete, Effect::Write}, takesSome}) &&
        !reaches(after, {{Effect::Read, Effect::Call}, goesOn}) &&
        std::ranges::any_of(Cells::of(type).changersOf(queue), addsAndArms))
      return restLeft(type, {&handler, read}, concat("one limited batch of ", ticked(queue.describe())),
                      " when the batch was full, or loop until nothing is left");
  }
  return std::nullopt;
}

/// Where the times are that the step picks the due items by.
Places timesTestedBy(const Path& path) {
  const Step& step = *path.back();
  if (step.has(Trait::RowsPastLimit))
    return {&step.place, 1};
  const auto isForEachItem = [&](const Step* it) {
    return it->loop && it->loop->form == Loop::Form::Each && it->at != it->loop->at &&
           std::ranges::any_of(step.value.origins.places(), [&](const Place* time) {
             return it->loop->subject.origins.mentions(wholeOf(*time));
           });
  };
  const auto isAgainstClock = [](const Comparison& test, bool) {
    return test.comparesSize() && test.sources().has(Source::Clock);
  };
  return step.is(Effect::Branch) && anyTestIn(step.value, true, isAgainstClock) &&
                 std::ranges::any_of(path, isForEachItem)
             ? step.value.origins.places()
             : Places();
}

/// Callers set the alarm for the earliest of the items' times, and the handler takes only those that are due.
std::optional<Finding> breakByDueItems(const DurableClass& type, const EntryPoint& handler) {
  const Purposes purposes(type, handler);
  for (const Path& test : findAll(stepsOf(*handler.code), {{Effect::Branch, Effect::Read, Effect::Delete}}))
    for (const Place* times : timesTestedBy(test))
      for (const Purpose& purpose : purposes.all()) {
        const Origins time = purpose.arm.step().value.origins;
        const auto addsTime = [&](const Step* it) {
          return it->place->sharesKeyWith(*times) && addsItem(*it);
        };
        const bool isOfItems = test.back()->place
                                   ? time.mentions(*times)
                                   : !times->member.empty() && std::ranges::count(time.places(), times) > 0;
        if (!isOfItems && !(purpose.care == Purpose::Care::KeepsEarlier && time.has(Source::Input) &&
                            std::ranges::any_of(purpose.writes, addsTime)))
          continue;
        Finding finding = restLeft(type, {&handler, test}, "only the items that are due",
                                   " at the end of the handler, for the earliest time that is left");
        finding.evidence.push_back({purpose.arm.step().at, "sets the alarm for the earliest only"});
        finding.evidence.push_back({handler.code->steps.back()->at, "ends with no alarm set"});
        finding.severity = onlyCleans(handler) ? Severity::Note : Severity::Warning;
        return finding;
      }
  return std::nullopt;
}

std::optional<Finding> breakOf(const DurableClass& type, const EntryPoint& handler) {
  const auto recurs = [&](const Step* arm) {
    return arm->has(Trait::Recurring) && std::ranges::count(type.wokenBy(*arm), &handler) > 0;
  };
  if (!handler.code->effects.has(Effect::Arm)) {
    if (type.isPartlyOutOfView() || std::ranges::any_of(type.steps(Effect::Arm), recurs))
      return std::nullopt;
    std::optional<Finding> batch = breakByBatch(type, handler);
    return batch || handler.role != Role::Alarm ? batch : breakByDueItems(type, handler);
  }
  std::optional<Finding> found;
  for (const Scenario scenario : {Scenario::Rejecting, Scenario::Refused})
    found = found ? found : breakByFailure(type, handler, scenario);
  for (const ReArm& reArm : reArmsOf(type, handler))
    found = found || reArm.failure ? found : breakByReturn(type, reArm);
  return found;
}

void checkBrokenAlarmChain(const DurableClass& type, Context& context) {
  for (const EntryPoint& handler : type.entries())
    if (const std::optional<Finding> found = handler.isWake() ? breakOf(type, handler) : std::nullopt)
      context.report(*found);
}

} // namespace

Rule brokenAlarmChain() {
  return {.name = "broken-alarm-chain",
          .summary = "A chain of alarms ends while its work is unfinished.",
          .checkClass = checkBrokenAlarmChain};
}

} // namespace durable::rules
