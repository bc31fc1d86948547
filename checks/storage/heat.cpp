#include "checks/storage/heat.h"

#include "checks/facts/alarms.h"
#include "checks/platform/prices.h"
#include "parsers/text.h"

namespace durable::storage {
namespace {

/// The event that a listener was added for.
std::string_view eventOf(const EntryPoint& entry, const DurableClass& type) {
  for (const Step* call :
       entry.role == Role::Handler ? type.callersOf(*entry.code) : std::vector<const Step*>())
    if (call->timing == Timing::Handler)
      return call->argument(0).string();
  return "";
}

bool takesMessages(const EntryPoint& entry, const DurableClass& type) {
  return (entry.role == Role::Socket && entry.name.ends_with("Message")) || eventOf(entry, type) == "message";
}

bool isLoopGuard(const Guard& guard) {
  return guard.branch && guard.branch->is(Effect::Loop);
}

/// The arm by which the handler is woken again and again, or null.
const Step* chainOf(const DurableClass& type, const EntryPoint& handler) {
  if (!handler.isWake())
    return nullptr;
  for (const ReArm& reArm : reArmsOf(type, handler))
    if (!reArm.failure)
      return &reArm.step();
  for (const Step* arm : type.steps(Effect::Arm))
    if (arm->has(Trait::Recurring) && arm->name == handler.name)
      return arm;
  return nullptr;
}

bool isRepeatedPerItem(const Path& path) {
  constexpr double fewRounds = 10;
  for (const Step* step : path)
    for (const Loop* loop = step->loop; loop; loop = loop->outer)
      if (loop->form != Loop::Form::While && !(loop->bound < fewRounds && loop->bound) &&
          (loop->subject.open || !loop->subject.origins.sources.empty()))
        return true;
  return false;
}

bool dispatchesByName(const Guard& guard) {
  return guard.form == Guard::Form::Enclosing && guard.anyTest([](const Comparison& test, bool holds) {
    return holds && test.operation == "==" && test.left.origins.has(Source::Input) &&
           test.right.has(Atom::Kind::String);
  });
}

/// `if (this.isLoaded) return`, in a function that sets the field and never clears it.
bool lastsForTheWake(const Guard& guard) {
  const Places places = guard.condition.origins.places();
  if (!guard.branch || isLoopGuard(guard) || places.empty() || places.back()->isStored() ||
      !guard.anyTest([](const Comparison& test, bool holds) {
        return test.operation.empty() ? !holds : holds && test.right.isNothing();
      }))
    return false;
  bool isSet = false;
  guard.branch->owner->effort->spend(guard.branch->owner->steps.size());
  for (const Step* step : guard.branch->owner->steps)
    if (step->is(Effect::Assign) && step->place == places.back()) {
      if (step->value.truth() == false)
        return false;
      isSet = true;
    }
  return isSet;
}

Heat heatAlong(const DurableClass& type, Occurrence way, Steps additions) {
  using enum Heat::Cause;
  Heat heat;
  heat.isAskedFor = findGuard(way.path, dispatchesByName);
  if (std::ranges::any_of(way.path, &Step::isInCatch)) {
    heat.cause = None;
  } else if (way.entry->role == Role::StartUp || findGuard(way.path, lastsForTheWake)) {
    heat.cause = StartUp;
  } else if (const Step* arm = chainOf(type, *way.entry)) {
    heat.cause = AlarmChain;
    const Delay delay = delayOf(type, *arm);
    if (delay.shortest == delay.longest && delay.shortest > 0.0 &&
        !findGuard(way.path, [](const Guard& it) { return it.form == Guard::Form::Enclosing; }))
      heat.period = delay.shortest;
  } else if (runsWith(way, additions)) {
    heat.cause = Adding;
  } else if (takesMessages(*way.entry, type)) {
    heat.cause = Message;
  } else if (isRepeatedPerItem(way.path)) {
    heat.cause = Loop;
  }
  heat.way = std::move(way);
  return heat;
}

} // namespace

std::string Heat::describe() const {
  const std::string entry = way.entry->role == Role::Handler ? "a callback" : ticked(way.entry->name);
  switch (cause) {
  case Cause::AlarmChain:
    return period ? concat("every ", describeDuration(*period)) : concat("as ", entry, " repeats");
  case Cause::Adding: return concat("each time ", entry, " adds an item");
  case Cause::StartUp: return "on every wake";
  case Cause::Message: return isAskedFor ? "for each socket message of one kind" : "for each socket message";
  case Cause::Loop: return concat("once for each item of a loop in ", entry);
  default: return concat("when ", way.entry->role == Role::StartUp ? "start-up" : entry, " runs");
  }
}

std::vector<Occurrence> waysTo(const DurableClass& type, const Step& step) {
  return type.occurrences(step, notHandedOn);
}

const Guard* findGuardAbove(const DurableClass& type, const Step& step, const TestFilter& wanted) {
  std::vector<const Step*> steps{&step};
  std::set<const Activation*> seen;
  for (size_t i = 0; i < steps.size(); ++i) {
    type.effort().spend(Effort::perSearch);
    if (const Guard* guard = steps[i]->findGuard([&](const Guard& it) { return it.anyTest(wanted); }))
      return guard;
    if (seen.insert(steps[i]->owner).second)
      std::ranges::copy(type.callersOf(*steps[i]->owner), std::back_inserter(steps));
  }
  return nullptr;
}

Heat heatOf(const DurableClass& type, Steps steps, Steps additions) {
  constexpr size_t mostWays = 40;
  Heat hottest;
  size_t ways = 0;
  for (const Step* step : steps)
    for (Occurrence& way : waysTo(type, *step)) {
      if (hottest.cause == Heat::Cause::AlarmChain || (!way.entry->isWake() && ++ways > mostWays) ||
          runsOnce(way))
        continue;
      if (Heat heat = heatAlong(type, std::move(way), additions);
          !hottest.way ||
          std::pair(heat.cause, !heat.isAskedFor) > std::pair(hottest.cause, !hottest.isAskedFor))
        hottest = std::move(heat);
    }
  return hottest;
}

bool runsOnce(const Occurrence& way) {
  const auto changesSchema = [](const Step* step) { return step->has(Trait::OnlyOnce); };
  const auto asksStorage = [](const Guard& guard) {
    return !isLoopGuard(guard) && guard.condition.origins.has(Source::Stored);
  };
  const auto isBesideChange = [&](const Step* step) {
    step->owner->effort->spend(step->owner->steps.size());
    return std::ranges::any_of(step->owner->steps, changesSchema);
  };
  return findGuard(way.path, asksStorage) &&
         (way.entry->role == Role::StartUp || std::ranges::any_of(way.path, isBesideChange));
}

bool runsByItself(const DurableClass& type, const Occurrence& way) {
  const EntryPoint& entry = *way.entry;
  return !entry.servesCaller() || (entry.role == Role::Socket && !entry.name.ends_with("Message")) ||
         isOneOf(eventOf(entry, type), {"close", "error"}) ||
         std::ranges::count(way.path, Timing::Timer, &Step::timing) > 0;
}

bool runsWith(const Occurrence& way, Steps others) {
  Effects effects;
  for (const Step* other : others)
    effects.add(other->effect);
  const auto isOther = [&](const Step& step) {
    return &step != &way.step() && std::ranges::find(others, &step) != others.end();
  };
  return way.entry->code->effects.hasAny(effects) && reaches(stepsAround(way.path), {effects, isOther});
}

} // namespace durable::storage
