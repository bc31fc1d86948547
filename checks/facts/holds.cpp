#include "checks/facts/holds.h"

#include "checks/facts/guards.h"
#include "checks/facts/recovery.h"
#include "parsers/text.h"

namespace durable {
namespace {

using Kind = Atom::Kind;

bool isRaced(const Step* step) {
  return step->has(Trait::Raced);
}

std::optional<StrayTimeout::Form> deadlineForm(const Step& timer, const Occurrence& start) {
  using Form = StrayTimeout::Form;
  if (timer.has(Trait::Unclearable))
    return Form::AbortSignal;
  if (std::ranges::any_of(start.path, isRaced))
    return Form::RaceLoser;
  // A callback that also stores or clears things is an idle timer, which is meant to fire.
  if (timer.callee && timer.callee->effects.hasAny(durableWrites | waits))
    return std::nullopt;
  // A bound method of something out of view is known only by its spelling.
  if (timer.callee ? timer.callee->aborts : contains(timer.at.text(), ".abort.bind("))
    return Form::AbortTimer;
  const bool settles = timer.callee ? timer.callee->settles : timer.argument(0).has(Kind::Resolver);
  if (settles && std::ranges::any_of(timer.owner->steps, isRaced))
    return Form::RaceLoser;
  if (start.path.size() > 1 && start.path[start.path.size() - 2]->is(Effect::Promise))
    return Form::PromiseDeadline;
  return std::nullopt;
}

/// It runs only through a closure that a function returns and nothing in view calls or hands on.
bool isOnlyOffered(const DurableClass& type, const Occurrence& start) {
  const auto isOffer = [](const Step& step) {
    bool isReturned = false;
    forEachAtomWithin(step.owner->result, [&](const Atom& atom) {
      isReturned |= atom.kind == Kind::Object && !atom.object->escaped &&
                    std::ranges::any_of(atom.object->slots, [&](const Slot& slot) {
                      const Atom* closure = slot.value.find(Kind::Closure);
                      return closure && step.callee && closure->closure->function == step.callee->function;
                    });
    });
    return step.timing == Timing::Handler && step.name.empty() && isReturned;
  };
  const std::vector<Occurrence> others = type.occurrences(start.step(), std::not_fn(isOffer));
  const bool isOffered = std::ranges::any_of(type.steps(Effect::Call), [&](const Step* step) {
    return isOffer(*step) &&
           reaches(*step, {{Effect::Timeout}, [&](const Step& it) { return &it == &start.step(); }, anyStep});
  });
  return isOffered &&
         std::ranges::all_of(others, [](const Occurrence& it) { return it.entry->role == Role::Handler; });
}

/// Start-up reaches it whether or not there are sockets or work.
Occurrence blindlyAtStartUp(const DurableClass& type, const Step& step) {
  const auto isBlind = [&](const Step& it) {
    return !it.findGuard([&](const Guard& guard) {
      return type.sourcesBehind(guard.condition.origins)
          .hasAny({Source::Stored, Source::Sockets, Source::Unresolved, Source::Counted});
    });
  };
  if (isBlind(step))
    for (Occurrence& way :
         type.occurrences(step, [&](const Step& it) { return it.startsNow() && isBlind(it); }))
      if (way.entry->role == Role::StartUp)
        return std::move(way);
  return {};
}

bool isInEndlessLoop(const Step* step) {
  const Loop* loop = step->waitingLoop;
  return loop && loop->form == Loop::Form::While && loop->subject.truth() == true && !loop->leavesEarly;
}

/// Its executor only puts `resolve` in a field, and nothing reads that field.
bool losesResolver(const DurableClass& type, const Step& promise) {
  const ir::Function& executor = *promise.callee->function;
  if (executor.parameters.size() != 1 || !executor.parameters[0]->variable ||
      executor.parameters[0]->variable->reads != 1 || type.isPartlyOutOfView())
    return false;
  return std::ranges::any_of(promise.callee->steps, [&](const Step* step) {
    return step->is(Effect::Assign) && step->value.has(Kind::Resolver) && step->place &&
           step->place->owner == type.type().definition && !step->has(Trait::Mutates) &&
           !step->name.empty() && !contains(step->at.file->text(), concat(".", step->name, "(")) &&
           std::ranges::count(type.steps(Effect::Recall), step->place, &Step::place) == 0;
  });
}

bool isKeptInField(const Occurrence& made) {
  return made.entry->role == Role::StartUp || std::ranges::any_of(made.path, [](const Step* step) {
           return std::ranges::any_of(stepsAfter(*step), [&](const Step* next) {
             return next->is(Effect::Assign) && !next->has(Trait::OnShortLived) &&
                    next->at.span.contains(step->at.span);
           });
         });
}

bool isFollowedByClose(const Step& accept) {
  bool found = false;
  ir::walk(accept.owner->function->body, [&](const ir::Node& node) {
    found |= node.kind == ir::Kind::Call && node[0].text == "close" && node.span.begin >= accept.at.span.end;
  });
  return found;
}

/// A setting chooses between the two: by a branch, or by which implementation one call reaches.
bool areAlternatives(const Path& first, const Path& second) {
  for (const Step* a : first)
    for (const Step* b : second) {
      const bool branches = a->guards && b->guards && a->guards->branch == b->guards->branch &&
                            (a->guards->holds != b->guards->holds || a == first.back()) &&
                            !a->guards->condition.origins.has(Source::Input);
      if (branches ||
          (a->at == b->at && a->callee && b->callee && a->callee->function != b->callee->function))
        return true;
    }
  return false;
}

} // namespace

std::vector<StrayTimeout> strayTimeouts(const DurableClass& type, double shortestMs) {
  std::vector<StrayTimeout> found;
  for (const Step* timer : type.steps(Effect::Timeout)) {
    const std::optional<double> delay = timer->value.least();
    if (!delay || *delay < shortestMs)
      continue;
    TimerFate fate = fateOf(type, *timer);
    const auto form = deadlineForm(*timer, fate.start);
    const bool outlivesWork = fate.leaks() && fate.verdict != TimerFate::Verdict::Overwritten &&
                              fate.verdict != TimerFate::Verdict::OnlyRestarted;
    if (form && outlivesWork && !isOnlyOffered(type, fate.start))
      found.push_back({*form, timer, timer, *delay, std::move(fate)});
  }
  for (const Effect effect : {Effect::Call, Effect::Promise, Effect::Sleep})
    for (const Step* raced : type.steps(effect)) {
      if (!isRaced(raced) || raced->reach().has(Effect::Remote))
        continue;
      const auto isLong = [&](const Step& sleep) {
        return sleep.value.least().value_or(0) >= shortestMs && !sleep.argument(1).option("signal") &&
               !sleep.argument(2).option("signal") && !contains(sleep.at.text(), "signal");
      };
      const Path path = findFirst(std::array{raced}, {{Effect::Sleep}, isLong, [&](const Step& step) {
                                                        return &step == raced || step.isWaitedFor();
                                                      }});
      if (path.empty())
        continue;
      const Step& sleep = *path.back();
      TimerFate fate = fateOf(type, sleep);
      fate.start = type.occurrence(*raced);
      if (fate.leaks())
        found.push_back({StrayTimeout::Form::RaceLoser, &sleep, raced->is(Effect::Call) ? raced : &sleep,
                         *sleep.value.least(), std::move(fate)});
    }
  return found;
}

std::vector<HibernationBlocker> hibernationBlockers(const DurableClass& type) {
  using Form = HibernationBlocker::Form;
  std::vector<HibernationBlocker> found;
  const bool handlesSockets = std::ranges::any_of(
      type.entries(), [](const EntryPoint& it) { return it.role == Role::Socket || it.name == "onConnect"; });
  if (!type.hibernatesSockets() || (type.steps(Effect::AcceptHibernatable).empty() && !handlesSockets))
    return found;
  for (const Step* interval : type.steps(Effect::Interval))
    if (Occurrence start = blindlyAtStartUp(type, *interval)) {
      const TimerFate fate = fateOf(type, *interval);
      const bool stopsItself = fate.clear && reaches(*interval, {{Effect::ClearTimer}, anyStep, anyStep});
      const bool endsWithStartUp =
          fate.clear && !findFirst(stepsAfter(start.path), {{Effect::ClearTimer}}).empty();
      if (fate.verdict != TimerFate::Verdict::Unknown && (fate.leaks() || (!stopsItself && !endsWithStartUp)))
        found.push_back({Form::Interval, std::move(start)});
    }
  for (const Step* timeout : type.steps(Effect::Timeout))
    if (const Path renewal = renewalOf(*timeout);
        !renewal.empty() && !findGuard(renewal, [&](const Guard& guard) { return mayEndChain(type, guard); }))
      if (Occurrence start = blindlyAtStartUp(type, *timeout))
        found.push_back({Form::RenewingTimeout, std::move(start)});
  for (Path& sleep : findAll(stepsOf(*type.startUp().code), {{Effect::Sleep}}))
    if (std::ranges::any_of(sleep, isInEndlessLoop) && blindlyAtStartUp(type, *sleep.back()))
      found.push_back({Form::RenewingTimeout, {&type.startUp(), std::move(sleep)}});
  for (const Step* accept : type.steps(Effect::AcceptSocket)) {
    const bool isAlternative =
        std::ranges::any_of(type.steps(Effect::AcceptHibernatable), [&](const Step* other) {
          return areAlternatives(type.occurrence(*accept).path, type.occurrence(*other).path);
        });
    const bool isClosedAtOnce =
        isFollowedByClose(*accept) &&
        findFirst(stepsAfter(*accept),
                  {{Effect::Call}, [](const Step& it) { return it.timing == Timing::Handler; }, anyStep})
            .empty();
    if (!isAlternative && !isClosedAtOnce)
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

std::vector<std::pair<const Step*, Path>> unsettledWaits(const DurableClass& type) {
  std::vector<std::pair<const Step*, Path>> found;
  for (const Step* waitUntil : type.steps(Effect::WaitUntil))
    for (const Atom& atom : waitUntil->value.atoms()) {
      if (atom.kind != Kind::Pending || !atom.step ||
          (waitUntil->value.unstable && !atom.step->has(Trait::Concurrent)))
        continue;
      const auto isCertain = [&](const Step& step) {
        return !isRaced(&step) && (&step == atom.step || (step.isWaitedFor() && !step.guards));
      };
      Path path =
          findFirst(std::array<const Step*, 1>{atom.step},
                    {{Effect::Promise},
                     [&](const Step& it) { return it.has(Trait::NeverSettles) || losesResolver(type, it); },
                     isCertain});
      if (!path.empty())
        found.emplace_back(waitUntil, std::move(path));
    }
  return found;
}

} // namespace durable
