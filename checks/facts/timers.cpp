#include "checks/facts/timers.h"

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
        holders_.push_back(assignment);
        addNames(assignment->value);
        names_.insert(assignment->name);
        if (assignment->place)
          names_.insert(assignment->place->key);
      }
    names_.erase("");
    for (const Step* clear : type.steps(Effect::ClearTimer))
      if (isClearedBy(*clear))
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

  bool isClearedBy(const Step& clear) const {
    return mayBeHandle(clear.value) || names_.contains(clear.name);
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

  bool reachesClear(const Step& step, const StepFilter& follow) const {
    return reaches(step, {{Effect::ClearTimer},
                          [&](const Step& clear) { return std::ranges::count(clears_, &clear) > 0; },
                          follow});
  }

  bool reachesStart(const Step& step) const {
    const auto restarts = [&](const Step& other) {
      return other.at == timer_.at || (other.effect == timer_.effect && !holders_.empty() &&
                                       std::ranges::any_of(stepsAfter(other), [&](const Step* next) {
                                         return next->is(Effect::Assign) &&
                                                next->place == holders_[0]->place &&
                                                next->at.span.contains(other.at.span);
                                       }));
    };
    return reaches(step,
                   {{timer_.effect}, restarts, [](const Step& it) { return it.timing != Timing::Handler; }});
  }

  bool leadsOnlyToRestart(const Step& step) const {
    return step.owner->effects.has(timer_.effect) && !exitAvoiding(step, [&](const Step& next) {
             return next.is(Effect::Reject) || next.is(Effect::Throw) ||
                    (next.timing != Timing::Handler && reachesStart(next));
           });
  }

  /// `if (handle) clearInterval(handle)` clears it whenever it is live.
  bool isBarrier(const Step& step) const {
    if (!step.is(Effect::Branch))
      return reachesClear(step, anyStep);
    return encloses(step, [&](const Guard& guard, const Step& inner) {
      return guard.anyTest([&](const Comparison& test, bool) { return mayBeHandle(test.left); }) &&
             reachesClear(inner, anyStep);
    });
  }

  /// For a timer that only the call which starts it clears: a way out of that call that misses the clear.
  const Step* skippingExit(const Occurrence& start, const std::vector<Occurrence>& stops) const {
    for (size_t depth = start.path.size(); depth-- > 0;) {
      const Step& from = *start.path[depth];
      const std::vector<const Step*> after = stepsAfter(from);
      const bool clearsHere =
          std::ranges::any_of(after, [&](const Step* step) { return reachesClear(*step, startsNow); });
      if (!clearsHere)
        continue;
      const bool clearsElsewhere = std::ranges::any_of(stops, [&](const Occurrence& stop) {
        // How the function itself came to be called makes no difference.
        const auto inside = std::ranges::find_if(
            stop.path, [&](const Step* step) { return step->owner->function == from.owner->function; });
        return inside == stop.path.end() || std::any_of(inside, stop.path.end(), [](const Step* step) {
                 return !step->startsNow() || (step->owner->function->outer && step->is(Effect::Promise));
               });
      });
      if (clearsElsewhere || isIn(from.owner->result))
        return nullptr;
      return exitAvoiding(from,
                          [&](const Step& step) { return step.has(Trait::Speculative) || isBarrier(step); });
    }
    return nullptr;
  }

  /// A way to start the timer again that neither looks at any state nor clears it first.
  Occurrence overwritingStart() const {
    const bool isInOneField = holders_.size() == 1 && holders_[0]->place &&
                              !holders_[0]->has(Trait::Mutates) && !holders_[0]->has(Trait::OnShortLived);
    if (!isInOneField)
      return {};
    const auto isBlind = [&](const Step& step) {
      const Sources consulted = step.guards ? step.guards->all.sources : Sources();
      return !consulted.hasAny({Source::Field, Source::Stored, Source::Sockets, Source::Unresolved}) &&
             std::ranges::none_of(stepsBefore(step),
                                  [&](const Step* earlier) { return reachesClear(*earlier, startsNow); });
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
    for (const Step* clear : clears_)
      if (!leadsOnlyToRestart(*clear))
        for (Occurrence& stop : type_.occurrences(
                 *clear, [&](const Step& step) { return !step.startsNow() || !leadsOnlyToRestart(step); }))
          stops.push_back(std::move(stop));
    if (stops.empty()) {
      fate.verdict = Verdict::OnlyRestarted;
      return;
    }
    fate.clear = &stops[0].step();
    fate.exit = skippingExit(fate.start, stops);
    if (fate.exit) {
      fate.verdict = Verdict::ClearSkipped;
      return;
    }
    const bool endsWithCall = std::ranges::any_of(
        stepsAfter(fate.start.path), [&](const Step* step) { return reachesClear(*step, startsNow); });
    if (Occurrence start = endsWithCall ? Occurrence() : overwritingStart()) {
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

} // namespace

TimerFate fateOf(const DurableClass& type, const Step& timer) {
  return Handle(type, timer).fate();
}

Path renewalOf(const Step& timeout) {
  if (!timeout.is(Effect::Timeout) || !timeout.callee)
    return {};
  return findFirst(stepsOf(*timeout.callee), {{Effect::Timeout},
                                              [&](const Step& it) { return it.at == timeout.at; },
                                              [](const Step& it) { return it.timing != Timing::Handler; }});
}

} // namespace durable
