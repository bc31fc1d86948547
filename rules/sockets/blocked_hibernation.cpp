#include "checks/facts/paths.h"
#include "checks/facts/sockets.h"
#include "checks/facts/timers.h"
#include "checks/platform/packages.h"
#include "checks/report/costs.h"
#include "checks/report/rule.h"
#include "parsers/text.h"

namespace durable::rules {
namespace {

constexpr std::string_view remedyForTimer =
    "run the timer only while there is something to do, or use an alarm; "
    "`setWebSocketAutoResponse` answers pings without a wake";

bool isInEndlessLoop(const Step* step) {
  const Loop* loop = step->waitingLoop;
  return loop && loop->form == Loop::Form::While && loop->subject.truth() == true && !loop->leavesEarly;
}

bool isKeptInField(const Occurrence& made) {
  return made.entry->role == Role::StartUp || std::ranges::any_of(made.path, [](const Step* step) {
           return std::ranges::any_of(stepsAfter(*step), [&](const Step* next) {
             return next->is(Effect::Assign) && !next->has(Trait::OnShortLived) &&
                    next->at.span.contains(step->at.span);
           });
         });
}

/// It sends the sockets a message that says nothing, and outlasts the event that starts it.
bool onlyPings(const DurableClass& type, const Step& interval) {
  const auto tellsSomething = [](const Step& send) {
    return send.name == "send" && !(send.value.origins.sources - Sources{Source::Clock}).empty();
  };
  const auto sends = [](const Step& it) { return it.name == "send"; };
  // One that is quicker is a game's loop, and one that is never cleared has a finding of its own.
  constexpr double quickestPingMs = 1000;
  return interval.callee && interval.value.least().value_or(quickestPingMs + 1) > quickestPingMs &&
         !fateOf(type, interval).leaks() && type.steps(Effect::OpenSocket).empty() &&
         !interval.callee->effects.hasAny(durableWrites | waits | Effects{Effect::Read, Effect::Arm}) &&
         reaches(stepsOf(*interval.callee), {{Effect::Send}, sends}) &&
         !reaches(stepsOf(*interval.callee), {{Effect::Send}, tellsSomething}) &&
         !reaches(stepsAfter(type.occurrence(interval).path), {{Effect::ClearTimer}});
}

/// A setting chooses between the two: by a branch, or by which implementation one call reaches.
bool areAlternatives(const Path& first, const Path& second) {
  for (const Step* a : first)
    for (const Step* b : second) {
      const bool branches = a->guards && b->guards && a->guards->branch == b->guards->branch &&
                            (a->guards->holds != b->guards->holds || a == first.back()) &&
                            !a->guards->condition.origins.has(Source::Input);
      if (branches || (a->owner == b->owner && a->at == b->at && a->callee && b->callee &&
                       a->callee->function != b->callee->function))
        return true;
    }
  return false;
}

void checkBlockedHibernation(const DurableClass& type, Context& context) {
  const bool handlesSockets = std::ranges::any_of(
      type.entries(), [](const EntryPoint& it) { return it.role == Role::Socket || it.name == "onConnect"; });
  if (!type.hibernatesSockets() || (type.steps(Effect::AcceptHibernatable).empty() && !handlesSockets))
    return;
  const auto report = [&](const Occurrence& cause, std::string_view why,
                          std::string_view help = remedyForTimer) {
    Story story;
    if (!type.steps(Effect::AcceptHibernatable).empty())
      story.at(*type.steps(Effect::AcceptHibernatable)[0], "accepts a hibernatable socket");
    context.report({
        .at = cause.step().at,
        .message = concat(ticked(type.name()), " is written to hibernate but never can, because ", why),
        .label = "holds the object in memory",
        .help = std::string(help),
        .evidence = story.reaching(cause),
        .cost = costFor(context.project(), type, Cost::resident()),
        .overrules = {{"uncleared-interval", cause.step().at}},
    });
  };
  for (const Step* interval : type.steps(Effect::Interval))
    if (const Occurrence start = onEveryWake(type, *interval)) {
      const TimerFate fate = fateOf(type, *interval);
      const bool stopsItself = fate.clear && reaches(*interval, {{Effect::ClearTimer}, anyStep, anyStep});
      const bool endsWithStartUp = fate.clear && reaches(stepsAfter(start.path), {{Effect::ClearTimer}});
      if (fate.verdict != TimerFate::Verdict::Unknown && (fate.leaks() || (!stopsItself && !endsWithStartUp)))
        report(start, "it starts an interval on every wake");
    } else if (onlyPings(type, *interval)) {
      report(type.occurrence(*interval), "an interval pings its sockets",
             "have the clients ping, and answer with `ctx.setWebSocketAutoResponse`, which needs no wake");
    }
  constexpr std::string_view renews = "on every wake it starts a timeout that sets itself again";
  for (const Step* timeout : type.steps(Effect::Timeout))
    if (alwaysRenews(type, *timeout))
      if (const Occurrence start = onEveryWake(type, *timeout))
        report(start, renews);
  for (const Path& sleep : findAll(stepsOf(*type.startUp().code), {{Effect::Sleep}}))
    if (std::ranges::any_of(sleep, isInEndlessLoop) && onEveryWake(type, *sleep.back()))
      report({&type.startUp(), sleep}, renews);
  for (const Step* accept : type.steps(Effect::AcceptSocket)) {
    const Occurrence way = type.occurrence(*accept);
    const bool isAlternative =
        std::ranges::any_of(type.steps(Effect::AcceptHibernatable), [&](const Step* other) {
          return areAlternatives(way.path, type.occurrence(*other).path);
        });
    if (!isAlternative && !isClosedAtOnce(*accept) && !isFallback(type, way.path))
      report(way, "it also accepts a socket with `accept()`",
             "accept this socket with `ctx.acceptWebSocket` too");
  }
  for (const Step* made : type.steps(Effect::LibraryTimer)) {
    const TimerOwner* owner = findTimerOwner(made->target, made->name);
    const bool isStopped = std::ranges::any_of(type.steps(Effect::ClearTimer), [&](const Step* clear) {
      return !clear->name.empty() && isOneOf(clear->name, {owner->stopMethod, owner->handleProperty});
    });
    for (const Occurrence& way : type.occurrences(*made))
      if (!isStopped && isKeptInField(way)) {
        report(way, concat("it keeps ", owner->description), owner->remedy);
        break;
      }
  }
}

} // namespace

Rule blockedHibernation() {
  return {.name = "blocked-hibernation",
          .summary = "A class with hibernatable sockets cannot hibernate.",
          .checkClass = checkBlockedHibernation};
}

} // namespace durable::rules
