#include "checks/facts/timers.h"

#include "checks/facts/paths.h"
#include "checks/facts/sockets.h"

namespace durable {
namespace {

using Kind = Atom::Kind;
using Verdict = TimerFate::Verdict;

/// A handle is followed as a value through variables and calls, and by name through fields, where the
/// event that clears it may have been traced before the one that starts it.
class Handle {
public:
  Handle(const DurableClass& type, const Step& timer) : type_(type), timer_(timer) {
    for (const Step* assignment : type.steps(Effect::Assign))
      if (isIn(assignment->value)) {
        // A record that is given the handle later is not where it is put.
        if (assignment->value.has(Kind::Timer) || assignment->owner == timer.owner || !assignment->place ||
            type.occurrence(*assignment).entry->role != Role::StartUp)
          holders_.push_back(assignment);
        addNames(assignment->value);
        names_.insert(assignment->name);
        if (assignment->place)
          names_.insert(assignment->place->key);
      }
    names_.erase("");
    for (const Step* clear : type.steps(Effect::ClearTimer))
      // A timeout that clears itself has fired already, unless its callback has a name for others to call.
      if ((mayBeHandle(clear->value) || names_.contains(clear->name)) && mayRun(*clear) &&
          (timer.is(Effect::Interval) || clear->owner != timer.callee ||
           !timer.at.span.contains(clear->at.span) || !renewalOf(timer).empty()))
        clears_.push_back(clear);
  }

  TimerFate fate() const {
    TimerFate fate{Verdict::Cleared, type_.occurrence(timer_)};
    if (reaches(timer_,
                {{Effect::ClearTimer}, [](const Step& clear) { return clear.name == "ctx.abort"; }, anyStep}))
      return fate;
    if (timer_.has(Trait::HandleDropped) || timer_.has(Trait::Unclearable))
      fate.verdict = Verdict::Dropped;
    else if (isOutOfView(fate.start))
      fate.verdict = Verdict::Unknown;
    else if (clears_.empty())
      fate.verdict = Verdict::NeverCleared;
    else
      judgeClears(fate);
    return fate;
  }

private:
  bool isIn(const Value& value) const {
    bool found = false;
    forEachAtomWithin(value,
                      [&](const Atom& atom) { found |= atom.kind == Kind::Timer && atom.step == &timer_; });
    return found;
  }

  void addNames(const Value& value) {
    forEachAtomWithin(value, [&](const Atom& atom) {
      if (atom.kind == Kind::Object && !atom.object->type)
        for (const Slot& slot : atom.object->slots)
          if (slot.value.has(Kind::Timer) && isIn(slot.value))
            names_.insert(slot.name);
    });
  }

  bool mayBeHandle(const Value& value) const {
    return isIn(value) || std::ranges::any_of(value.origins.places(), [&](const Place* place) {
             return !place->isStored() && names_.contains(place->name());
           });
  }

  bool mayRun(const Step& clear) const {
    const std::vector<const Step*>& callers = type_.callersOf(*clear.owner);
    return callers.empty() ||
           !std::ranges::all_of(callers, [&](const Step* it) { return isDeadListener(type_, *it); });
  }

  bool isOutOfView(const Occurrence& start) const {
    // A clear of a handle that was lost track of may be this one's.
    const bool hasStrayClear = std::ranges::any_of(type_.steps(Effect::ClearTimer), [](const Step* clear) {
      return clear->value.open && !clear->value.has(Kind::Timer) && clear->name.empty() &&
             !clear->value.origins.has(Source::Field);
    });

    return timer_.has(Trait::HandleEscapes) || isIn(start.entry->code->result) ||
           type_.reachesSyntaxError() || (type_.type().definition->damaged) ||
           (clears_.empty() && hasStrayClear && timer_.has(Trait::HandleInCollection));
  }

  Search toRestart() const {
    const auto restarts = [this](const Step& other) {
      return other.at == timer_.at ||
             (!holders_.empty() && std::ranges::any_of(type_.steps(Effect::Assign), [&](const Step* it) {
               const Atom* handle = it->value.find(Kind::Timer);
               return it->place == holders_[0]->place && handle && handle->step == &other;
             }));
    };
    return {{timer_.effect}, restarts, notHandedOn};
  }

  Search toClear(const StepFilter& follow) const {
    return {{Effect::ClearTimer},
            [this](const Step& clear) { return std::ranges::count(clears_, &clear) > 0; },
            follow};
  }

  /// `if (handle) clearInterval(handle)` clears it whenever it is live.
  Paths::Excuse testsHandle() const {
    return [this](const Value& condition) {
      return anyTestIn(condition, true, [&](const Comparison& test, bool) { return mayBeHandle(test.left); });
    };
  }

  /// For a timer that only the call which starts it clears: a way out of that call that misses the clear.
  const Step* skippingExit(const Occurrence& start, const std::vector<Occurrence>& stops) const {
    for (size_t depth = start.path.size(); depth-- > 0;) {
      const Step& from = *start.path[depth];
      const std::vector<const Step*> after = stepsAfter(from);
      if (!reaches(after, toClear(startsNow)))
        continue;
      const bool clearsElsewhere = std::ranges::any_of(stops, [&](const Occurrence& stop) {
        // How the function itself came to be called makes no difference.
        const auto inside = std::ranges::find_if(
            stop.path, [&](const Step* step) { return step->owner->function == from.owner->function; });
        return inside == stop.path.end() || std::any_of(inside, stop.path.end(), [](const Step* step) {
                 return !step->startsNow() || (step->owner->function->outer && step->is(Effect::Promise));
               });
      });
      // A list of things to undo is not empty once the timer's is in it.
      const auto isFromList = [&](const Occurrence& stop) {
        return std::ranges::any_of(stop.path, [&](const Step* it) {
          return it->loop && it->loop->form == Loop::Form::Each && !from.isIn(*it->loop);
        });
      };
      if (clearsElsewhere || isIn(from.owner->result) || std::ranges::any_of(stops, isFromList))
        return nullptr;
      // A handle in a field may be meant to outlive the call, unless success always clears it.
      if (!holders_.empty() &&
          !Paths(type_, Scenario::Succeeding, toClear(anyStep), testsHandle()).mustAfter(from))
        return nullptr;
      // If the callback of a `.then` holds the only clear, the promise before it may reject.
      for (const Step* step : after)
        if (clears_.size() == 1 && rejectionBefore(*step) && reaches(*step, toClear(anyStep)))
          return rejectionBefore(*step);
      return Paths(type_, Scenario::Any, toClear(anyStep), testsHandle()).exitAfter(from);
    }
    return nullptr;
  }

  /// A way to start the timer again that neither looks at any state nor clears it first.
  Occurrence overwritingStart() const {
    const bool isInOneField =
        holders_.size() == 1 && holders_[0]->place && !holders_[0]->name.empty() &&
        !holders_[0]->has(Trait::OnShortLived) &&
        (!holders_[0]->has(Trait::Mutates) || holders_[0]->place->owner == type_.type().definition);
    if (!isInOneField)
      return {};
    // Once enough players have joined, each further one finds so too.
    const auto mayTurnFalse = [](const Comparison& test, bool holds) {
      const Value& more = holds ? test.right : test.left;
      return !test.comparesSize() || !more.origins.has(Source::Counted) ||
             !(holds ? test.left : test.right).constant();
    };
    const auto consultsState = [&](const Guard& it) {
      return it.condition.origins.hasAny(
                 {Source::Field, Source::Stored, Source::Sockets, Source::Unresolved}) &&
             (it.form == Guard::Form::PossibleExit || it.anyTest(mayTurnFalse) || it.testsFailure());
    };
    const auto isBlind = [&](const Step& step) {
      return !step.findGuard(consultsState) && !reaches(stepsBefore(step), toClear(startsNow));
    };
    if (!isBlind(timer_) || !isBlind(*holders_[0]))
      return {};
    for (Occurrence& start :
         type_.occurrences(timer_, [&](const Step& step) { return step.startsNow() && isBlind(step); })) {
      const EntryPoint& entry = *start.entry;
      if (entry.role != Role::StartUp && entry.role != Role::Handler && !entry.alsoCalledInside)
        return start;
    }
    return {};
  }

  void judgeClears(TimerFate& fate) const {
    fate.clear = clears_[0];
    std::vector<Occurrence> stops;
    const Paths restarts(type_, Scenario::Succeeding, toRestart());
    for (const Step* clear : clears_)
      if (!restarts.mustAfter(*clear))
        for (Occurrence& stop : type_.occurrences(
                 *clear, [&](const Step& step) { return !step.startsNow() || !restarts.mustAfter(step); })) {
          fate.stoppers.push_back(stop.entry);
          stops.push_back(std::move(stop));
        }
    if (stops.empty()) {
      fate.verdict = Verdict::OnlyRestarted;
      return;
    }
    fate.clear = &stops[0].step();
    fate.exit = skippingExit(fate.start, stops);
    if (fate.exit) {
      fate.verdict = Verdict::ClearSkipped;
    } else if (Occurrence start = overwritingStart();
               start && !reaches(stepsAfter(fate.start.path), toClear(startsNow))) {
      fate.verdict = Verdict::Overwritten;
      fate.start = std::move(start);
    }
  }

  const DurableClass& type_;
  const Step& timer_;
  std::vector<const Step*> holders_;
  std::set<std::string_view> names_;
  std::vector<const Step*> clears_;
};

Search toRenewal(const Step& timeout) {
  return {{Effect::Timeout}, [&](const Step& it) { return it.at == timeout.at; }, notHandedOn};
}

} // namespace

TimerFate fateOf(const DurableClass& type, const Step& timer) {
  return type.cached<TimerFate>(std::to_string(reinterpret_cast<uintptr_t>(&timer)),
                                [&] { return Handle(type, timer).fate(); });
}

bool alwaysRenews(const DurableClass& type, const Step& timeout) {
  return !renewalOf(timeout).empty() && Paths(type, Scenario::Idle, toRenewal(timeout)).must(*timeout.callee);
}

Occurrence onEveryWake(const DurableClass& type, const Step& step) {
  const auto isSameOnEveryWake = [&](const Value& condition) {
    return !type.sourcesBehind(condition.origins)
                .hasAny({Source::Stored, Source::Sockets, Source::Unresolved, Source::Counted});
  };
  const Search toStep{{step.effect},
                      [&](const Step& it) { return it.at == step.at; },
                      [&](const Step& it) { return it.startsNow() || it.at == step.at; }};
  Path path = findFirst(stepsOf(*type.startUp().code),
                        {toStep.effects, [&](const Step& it) { return &it == &step; }, toStep.follow});
  if (path.empty() ||
      !Paths(type, Scenario::Succeeding, toStep, isSameOnEveryWake).must(*type.startUp().code))
    return {};
  return {&type.startUp(), std::move(path)};
}

Path renewalOf(const Step& timeout) {
  return timeout.is(Effect::Timeout) && timeout.callee
             ? findFirst(stepsOf(*timeout.callee), toRenewal(timeout))
             : Path();
}

} // namespace durable
