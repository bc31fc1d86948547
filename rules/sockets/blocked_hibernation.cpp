#include "checks/facts/paths.h"
#include "checks/facts/sockets.h"
#include "checks/facts/timers.h"
#include "checks/platform/packages.h"
#include "checks/report/costs.h"
#include "checks/report/rule.h"
#include "parsers/text.h"

namespace durable::rules {
namespace {

/// What keeps a class with hibernatable sockets from hibernating.
struct HibernationBlocker {
  enum class Form : uint8_t { Interval, Pings, RenewingTimeout, AcceptedSocket, LibraryTimer };

  Form form;
  Occurrence cause;
  const TimerOwner* library = nullptr;
};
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

std::vector<HibernationBlocker> hibernationBlockers(const DurableClass& type) {
  using Form = HibernationBlocker::Form;
  std::vector<HibernationBlocker> found;
  const bool handlesSockets = std::ranges::any_of(
      type.entries(), [](const EntryPoint& it) { return it.role == Role::Socket || it.name == "onConnect"; });
  if (!type.hibernatesSockets() || (type.steps(Effect::AcceptHibernatable).empty() && !handlesSockets))
    return found;
  for (const Step* interval : type.steps(Effect::Interval))
    if (Occurrence start = onEveryWake(type, *interval)) {
      const TimerFate fate = fateOf(type, *interval);
      const bool stopsItself = fate.clear && reaches(*interval, {{Effect::ClearTimer}, anyStep, anyStep});
      const bool endsWithStartUp = fate.clear && reaches(stepsAfter(start.path), {{Effect::ClearTimer}});
      if (fate.verdict != TimerFate::Verdict::Unknown && (fate.leaks() || (!stopsItself && !endsWithStartUp)))
        found.push_back({Form::Interval, std::move(start)});
    } else if (onlyPings(type, *interval)) {
      found.push_back({Form::Pings, type.occurrence(*interval)});
    }
  for (const Step* timeout : type.steps(Effect::Timeout))
    if (alwaysRenews(type, *timeout))
      if (Occurrence start = onEveryWake(type, *timeout))
        found.push_back({Form::RenewingTimeout, std::move(start)});
  for (Path& sleep : findAll(stepsOf(*type.startUp().code), {{Effect::Sleep}}))
    if (std::ranges::any_of(sleep, isInEndlessLoop) && onEveryWake(type, *sleep.back()))
      found.push_back({Form::RenewingTimeout, {&type.startUp(), std::move(sleep)}});
  for (const Step* accept : type.steps(Effect::AcceptSocket)) {
    const bool isAlternative =
        std::ranges::any_of(type.steps(Effect::AcceptHibernatable), [&](const Step* other) {
          return areAlternatives(type.occurrence(*accept).path, type.occurrence(*other).path);
        });
    if (!isAlternative && !isClosedAtOnce(*accept) && !isFallback(type, type.occurrence(*accept).path))
      found.push_back({Form::AcceptedSocket, type.occurrence(*accept)});
  }
  for (const Step* made : type.steps(Effect::LibraryTimer)) {
    const TimerOwner* owner = findTimerOwner(made->target, made->name);
    const bool isStopped = std::ranges::any_of(type.steps(Effect::ClearTimer), [&](const Step* clear) {
      return !clear->name.empty() && isOneOf(clear->name, {owner->stopMethod, owner->handleProperty});
    });
    for (Occurrence& way : type.occurrences(*made))
      if (!isStopped && isKeptInField(way)) {
        found.push_back({Form::LibraryTimer, std::move(way), owner});
        break;
      }
  }
  return found;
}

void checkBlockedHibernation(const DurableClass& type, Context& context) {
  for (const HibernationBlocker& blocker : hibernationBlockers(type)) {
    std::string cause = blocker.form == HibernationBlocker::Form::Interval
                            ? "it starts an interval on every wake"
                            : "on every wake it starts a timeout that sets itself again";
    std::string help = "run the timer only while there is something to do, or use an alarm; "
                       "`setWebSocketAutoResponse` answers pings without a wake";
    if (blocker.form == HibernationBlocker::Form::AcceptedSocket) {
      cause = "it also accepts a socket with `accept()`";
      help = "accept this socket with `ctx.acceptWebSocket` too";
    } else if (blocker.form == HibernationBlocker::Form::Pings) {
      cause = "an interval pings its sockets";
      help = "have the clients ping, and answer with `ctx.setWebSocketAutoResponse`, which needs no wake";
    } else if (blocker.library) {
      cause = concat("it keeps ", blocker.library->description);
      help = blocker.library->remedy;
    }
    Story story;
    if (!type.steps(Effect::AcceptHibernatable).empty())
      story.at(*type.steps(Effect::AcceptHibernatable)[0], "accepts a hibernatable socket");
    Finding finding{
        .at = blocker.cause.step().at,
        .message = concat(ticked(type.name()), " is written to hibernate but never can, because ", cause),
        .label = "holds the object in memory",
        .help = help,
        .evidence = story.reaching(blocker.cause),
        .cost = costFor(context.project(), type, Cost::resident()),
    };
    finding.overrule("uncleared-interval", {&blocker.cause.step()});
    context.report(std::move(finding));
  }
}

} // namespace

Rule blockedHibernation() {
  return {.name = "blocked-hibernation",
          .summary = "A class with hibernatable sockets cannot hibernate.",
          .checkClass = checkBlockedHibernation};
}

} // namespace durable::rules
