#include "checks/facts/retries.h"

#include "checks/facts/guards.h"
#include "checks/facts/recovery.h"
#include "checks/platform/vocabulary.h"
#include "parsers/text.h"

namespace durable {
namespace {

/// What a count or a deadline may come from and still survive a wake. A schedule's payload is stored.
Sources durableSources(const EntryPoint& handler) {
  const Sources sources{Source::Stored, Source::Unresolved};
  return handler.role == Role::Scheduled ? sources | Sources{Source::Input} : sources;
}

bool isWatchdog(const DurableClass& type, const EntryPoint& handler, JobLimits limits) {
  return std::ranges::any_of(handedOffJobs(type, limits), [&](const Detachment* job) {
    return watchdogOf(type, *job).restart.entry == &handler;
  });
}

/// The tries end when the clients leave, or by a count that another system keeps.
bool hasOutsideEnd(const Guard& guard) {
  const Origins origins = guard.condition.origins;
  const bool ordersBySize =
      guard.anyTest([](const Comparison& test, bool) { return test.operation.starts_with('<'); });
  return (origins.has(Source::Sockets) && guard.form != Guard::Form::PossibleExit &&
          guard.condition.count > 0) ||
         (origins.has(Source::Remote) && ordersBySize && vocabulary::namesAttempts(guard.at.text()));
}

std::vector<Path> incrementsAround(const Path& path) {
  return findAll(stepsAround(path), {{Effect::Write, Effect::Assign}, [](const Step& step) {
                                       return step.value.origins.has(Source::Incremented);
                                     }});
}

/// A schedule's payload is stored, so a count in it lasts.
bool countsInPayload(const Path& path) {
  bool counts = false;
  for (const Value& payload : path.back()->arguments)
    forEachAtomWithin(payload, [&](const Atom& atom) {
      counts |= atom.kind == Atom::Kind::Object && atom.object->contents.has(Source::Incremented);
    });
  return counts && findGuard(path, [](const Guard& guard) {
           return guard.anyTest([](const Comparison& test, bool) {
             return test.left.origins.has(Source::Input) && test.right.least();
           });
         });
}

/// The `catch` that swallows the failure of work which the re-arm then finds still stored.
const Step* catchThatKeepsWork(const Path& reArm) {
  const auto finishesWork = [&](const Step& step) {
    return !step.isInCatch() && findGuard(reArm, [&](const Guard& guard) {
      return guard.condition.origins.mentions(*step.place);
    });
  };
  for (const Path& removal : findAll(stepsBefore(reArm), {{Effect::Delete}, finishesWork}))
    for (const Step* remove : removal) {
      const std::vector<const Step*> before = stepsBefore(*remove);
      const Step* attempt = before.empty() ? nullptr : before.back();
      if (!attempt || !attempt->isWaitedFor() || !reaches(*attempt, {{Effect::Remote}, anyStep, isWaitedFor}))
        continue;
      const Step& rejection = *attempt->owner->steps[attempt->index + 1];
      const auto handles = [](const Step* step) {
        return step->isInCatch() &&
               step->reach().hasAny(durableWrites |
                                    Effects{Effect::Assign, Effect::Throw, Effect::Remote, Effect::Return});
      };
      const std::vector<const Step*> after = stepsAfter(rejection);
      if (rejection.is(Effect::Reject) && !after.empty() && std::ranges::none_of(after, handles) &&
          exitAvoiding(rejection,
                       [](const Step& step) { return step.is(Effect::Reject) || step.throwsAfter; }))
        return &rejection;
    }
  return nullptr;
}

/// A count that SQL raises is likely to be checked in a `WHERE`, which is not read.
bool countsInSql(const Path& path) {
  return std::ranges::any_of(incrementsAround(path),
                             [](const Path& write) { return write.back()->has(Trait::UsesSql); });
}

class RetryJudge {
public:
  RetryJudge(const DurableClass& type, const EntryPoint& handler, const RetryLimits& limits)
      : type_(type), handler_(handler), limits_(limits), reArms_(reArmsOf(type, handler)) {}

  void addTo(std::vector<FlatRetry>& found) const {
    for (const Occurrence& reArm : reArms_) {
      if (isLeftToCaller(reArm))
        continue;
      FlatRetry retry{reArm};
      if (const Guard* failure = findGuard(reArm.path, isFailureGuard)) {
        retry.failure = failure->at;
        if (isPoll(reArm))
          continue;
      } else if (const Step* rejection = rejectionThatKeepsWork(reArm)) {
        retry.failure = rejection->at;
        retry.armsFirst = true;
      } else if (const Step* swallowed = catchThatKeepsWork(reArm.path)) {
        retry.failure = swallowed->at;
      } else {
        continue;
      }
      if (!isBounded(retry) && !isWatchdog(type_, handler_, limits_.jobs))
        found.push_back(std::move(retry));
    }
  }

private:
  /// It throws the failure on to a `catch` that sets the alarm once more.
  bool isLeftToCaller(const Occurrence& reArm) const {
    const Step& site = type_.siteOf(reArm.path);
    const auto throws = [](const Step& step) { return step.is(Effect::Throw) || step.is(Effect::Reject); };
    return site.isInCatch() && !exitAvoiding(site, throws) &&
           std::ranges::any_of(reArms_, [&](const Occurrence& outer) {
             return outer.path[0] != reArm.path[0] && outer.path[0]->isInCatch() &&
                    std::ranges::count(stepsAfter(*reArm.path[0]), outer.path[0]) > 0;
           });
  }

  /// Success sets the alarm just as soon, so failure changes nothing.
  bool isPoll(const Occurrence& onFailure) const {
    constexpr double continuationMs = 1000;
    const Delay failed = delayOf(type_, onFailure.step());
    return std::ranges::any_of(reArms_, [&](const Occurrence& other) {
      const Delay normal = delayOf(type_, other.step());
      // A poll deep inside one step of the work says nothing of the handler's own retry.
      if (findGuard(other.path, isFailureGuard) || other.path.size() > onFailure.path.size() + 1 ||
          (other.path.size() > onFailure.path.size() && other.path[0]->reach().has(Effect::Remote)))
        return false;
      return failed.shortest && normal.shortest
                 ? *normal.shortest <= *failed.shortest &&
                       (*normal.shortest >= continuationMs || normal.shortest == failed.shortest)
                 : !failed.shortest && !normal.shortest && !normal.isStoredDeadline;
    });
  }

  /// After the arm, an uncaught remote operation whose success would have ended the chain.
  const Step* rejectionThatKeepsWork(const Occurrence& reArm) const {
    const std::vector<const Step*> after = stepsAfter(reArm.path);
    const auto endsChain = [&](const Step& step) {
      return step.is(Effect::Disarm) || findGuard(reArm.path, [&](const Guard& guard) {
               return step.is(Effect::Delete) && guard.condition.origins.mentions(*step.place);
             });
    };
    if (findFirst(after, {{Effect::Disarm, Effect::Delete}, endsChain}).empty())
      return nullptr;
    for (const Step* step : after)
      if (step->owner == handler_.code && step->is(Effect::Reject) && step->throwsAfter &&
          !step->has(Trait::OfUnresolved) &&
          reaches(*step->owner->steps[step->index - 1], {{Effect::Remote}, anyStep, isWaitedFor}))
        return step;
    return nullptr;
  }

  /// The count may be checked anywhere in the handler, and park the work for a later run to notice.
  const Guard* guardComparing(Sources sources, const Path& path) const {
    if (const Guard* onPath =
            findGuard(path, [&](const Guard& guard) { return comparesAmount(type_, guard, sources); }))
      return onPath;
    const std::vector<Path> increments = incrementsAround(path);
    const auto comparesCount = [&](const Guard& guard) {
      const auto isCompared = [&](const Path& increment) {
        const Places counters = increment.back()->value.origins.places();
        return counters.empty() || std::ranges::any_of(counters, [&](const Place* it) {
                 return guard.condition.origins.mentions(*it);
               });
      };
      return comparesAmount(type_, guard, sources) && std::ranges::any_of(increments, isCompared);
    };
    const Path elsewhere =
        findFirst(stepsOf(*handler_.code),
                  {durableWrites | Effects{Effect::Assign, Effect::Return},
                   [&](const Step& step) { return step.guards && comparesCount(*step.guards); }});
    return elsewhere.empty() ? nullptr : elsewhere.back()->guards;
  }

  bool isBounded(FlatRetry& retry) const {
    const Step& arm = retry.reArm.step();
    const Delay delay = delayOf(type_, arm);
    const Sources durable = durableSources(handler_);
    const Sources timeSources = type_.sourcesBehind(arm.value.origins);
    const bool isFixed = !arm.value.open && delay.shortest == delay.longest;
    if (delay.longest.value_or(0) >= limits_.slowMs ||
        (!isFixed && timeSources.hasAny(durable | Sources{Source::Remote, Source::Failure})) ||
        guardComparing(durable, retry.reArm.path) || countsInSql(retry.reArm.path) ||
        countsInPayload(retry.reArm.path) || purgesInSql(retry.reArm.path) ||
        findGuard(retry.reArm.path, hasOutsideEnd) || consultsOwnCount(retry.reArm.path))
      return true;
    const Guard* inMemory = guardComparing({Source::Field}, retry.reArm.path);
    if (!inMemory && !delay.grows)
      return false;
    const Places counters = (inMemory ? inMemory->condition : arm.value).origins.places();
    if (counters.empty() ||
        std::ranges::any_of(counters, [&](const Place* place) { return type_.isDurable(*place); }))
      return true;
    retry.memoryCounter = counters[0];
    const bool workIsInMemory =
        !handler_.code->effects.has(Effect::Read) && !type_.startUp().code->effects.has(Effect::Read);
    return delay.longest.value_or(0) < limits_.hibernationMs || workIsInMemory;
  }

  /// `if (!left) return`, or `tries === 5`: a test of a stored number that each run works out from the last.
  bool consultsOwnCount(const Path& path) const {
    const auto isConsulted = [&](const Place* place) {
      return place->isStored() && findGuard(path, [&](const Guard& guard) {
               return std::ranges::count(guard.condition.origins.places(), place) > 0;
             });
    };
    const auto recounts = [&](const Step& step) {
      const Atom* record = step.value.find(Atom::Kind::Object);
      if (!record)
        return step.place && step.value.origins.mentions(*step.place) && isConsulted(step.place);
      return std::ranges::any_of(record->object->slots, [&](const Slot& slot) {
        return std::ranges::any_of(slot.value.origins.places(), [&](const Place* place) {
          return place->member == slot.name && isConsulted(place);
        });
      });
    };
    return std::ranges::any_of(
        findAll(stepsAround(path), {{Effect::Write, Effect::Assign}, recounts}), [](const Path& write) {
          return write.back()->value.origins.hasAny({Source::Adjusted, Source::Incremented});
        });
  }

  /// Rows past some limit are deleted from the table that decides whether to try.
  bool purgesInSql(const Path& path) const {
    const auto purges = [&](const Step& step) {
      return step.has(Trait::RowsPastLimit) && findGuard(path, [&](const Guard& guard) {
               return guard.condition.origins.mentions(*step.place);
             });
    };
    return !findFirst(stepsBefore(path), {{Effect::Delete}, purges}).empty();
  }

  const DurableClass& type_;
  const EntryPoint& handler_;
  const RetryLimits& limits_;
  std::vector<Occurrence> reArms_;
};

} // namespace

std::vector<FlatRetry> flatRetries(const DurableClass& type, const RetryLimits& limits) {
  std::vector<FlatRetry> found;
  for (const EntryPoint& handler : type.entries())
    if (handler.isWake())
      RetryJudge(type, handler, limits).addTo(found);
  return found;
}

bool isCounted(const DurableClass& type, const Path& path) {
  return findGuard(path, [&](const Guard& guard) {
           return comparesAmount(type, guard, {Source::Stored}) && !guard.condition.origins.places().empty();
         }) != nullptr;
}

} // namespace durable
