#include "checks/trace/flow.h"

#include <llvm/ADT/SmallVector.h>
#include <utility>

namespace durable {
namespace {

using Outcome = Step::Outcome;

constexpr uint32_t noExit = ~0U;

/// The guards from `last` back to `base`, outermost first.
llvm::SmallVector<const Guard*> guardsSince(const Guard* base, const Guard* last) {
  llvm::SmallVector<const Guard*> guards;
  for (; last && last != base; last = last->outer)
    guards.push_back(last);
  std::reverse(guards.begin(), guards.end());
  return guards;
}

template <typename Tails>
void append(Tails& into, std::span<const typename Tails::value_type> more) {
  into.insert(into.end(), more.begin(), more.end());
}

} // namespace

Flow::Flow(FlowMemory& memory, Values& values, Activation& activation, Location start)
    : memory_(memory), values_(values), activation_(activation) {
  constexpr size_t usualSteps = 4;
  activation.steps.reserve(usualSteps);
  add(Effect::Join, start);
}

void Flow::link(Tail from, const Step& to) {
  from.step->successors = memory_.lasting.make<Step::Edge>(&to, from.step->successors, from.outcome);
}

Flow::Frontier Flow::only(Step& step, Outcome outcome) {
  return memory_.scratch.copy(std::array{Tail{&step, outcome}});
}

Step& Flow::addBranch(const Value& condition, Location at) {
  Step& branch = add(Effect::Branch, at);
  branch.value = condition;
  return branch;
}

Flow::Frontier Flow::merged(Frontier first, Frontier second) {
  const std::span<Tail> both = memory_.scratch.array<Tail>(first.size() + second.size());
  std::ranges::copy(second, std::ranges::copy(first, both.begin()).out);
  return {both.begin(), std::unique(both.begin(), both.end())};
}

Step& Flow::newStep(Effect effect) {
  if (memory_.spareSteps.empty())
    return *memory_.lasting.make<Step>(effect);
  Step& step = *memory_.spareSteps.back();
  memory_.spareSteps.pop_back();
  return step = {effect};
}

Step& Flow::add(Effect effect, Location at) {
  Step& step = newStep(effect);
  step.index = static_cast<uint32_t>(activation_.steps.size());
  step.at = step.consumer = at;
  step.owner = &activation_;
  step.guards = guards_;
  step.loop = loop_;
  activation_.steps.push_back(&step);
  activation_.effects.add(effect);
  for (const Tail previous : frontier_)
    link(previous, step);
  frontier_ = only(step);
  return step;
}

void Flow::push(Guard guard) {
  guard.outer = guards_;
  guard.all = guard.isRepeated
                  ? controlOrigins()
                  : values_.origins().join(controlOrigins(), guard.condition.origins.without(dataMarks));
  guards_ = memory_.lasting.make<Guard>(guard);
}

/// The number of targets up to and including the jump's own, or 0 if it leaves the function.
size_t Flow::targetOf(Jump kind, std::string_view label) const {
  for (size_t depth = targets_.size(); depth > 0; --depth) {
    const Target& target = targets_[depth - 1];
    const bool isLoop = target.kind == Target::Kind::Loop;
    const bool named = label.empty() ? isLoop || target.kind == Target::Kind::Switch : target.label == label;
    if ((kind == Jump::Throw && target.kind == Target::Kind::Catch) || (kind == Jump::Break && named) ||
        (kind == Jump::Continue && named && isLoop))
      return depth;
  }
  return 0;
}

void Flow::jump(Jump kind, std::string_view label) {
  const size_t depth = targetOf(kind, label);
  exitDepth_ = std::min(exitDepth_, static_cast<uint32_t>(depth));
  const Frontier from = std::exchange(frontier_, {});
  for (size_t crossed = targets_.size(); crossed >= std::max<size_t>(depth, 1); --crossed) {
    Target& target = targets_[crossed - 1];
    if (target.loop && (kind == Jump::Return || kind == Jump::Break))
      target.loop->leavesEarly = true;
    if (target.kind == Target::Kind::Finally) {
      append(target.arrivals, from);
      if (std::ranges::find(target.held, std::pair(kind, label)) == target.held.end())
        target.held.emplace_back(kind, label);
      return;
    }
  }
  if (depth > 0) {
    append(kind == Jump::Continue ? targets_[depth - 1].continues : targets_[depth - 1].arrivals, from);
    return;
  }
  for (const Tail tail : from)
    (kind == Jump::Throw ? tail.step->throwsAfter : tail.step->returnsAfter) = true;
  activation_.mayReject |= kind == Jump::Throw && !from.empty();
}

Step& Flow::mayReject(const Value& promise, Location at) {
  const uint32_t exitDepth = exitDepth_;
  Step& wait = add(Effect::Await, at);
  frontier_ = only(wait, Outcome::Fails);
  Step& step = add(Effect::Reject, at);
  wait.value = step.value = promise;
  jump(Jump::Throw);
  frontier_ = only(wait, Outcome::Holds);
  exitDepth_ = exitDepth;
  return step;
}

Flow::Side Flow::runSide(Frontier from, Guard guard, const Body& body) {
  if (!body) {
    frontier_ = {};
    return {from, nullptr, nullptr, noExit};
  }
  const Guard* base = guards_;
  const uint32_t outerExit = std::exchange(exitDepth_, noExit);
  frontier_ = from;
  push(guard);
  Side side{{}, guards_};
  body();
  side.frontier = std::exchange(frontier_, {});
  side.last = std::exchange(guards_, base);
  side.exitDepth = exitDepth_ <= targets_.size() ? exitDepth_ : noExit;
  exitDepth_ = std::min(outerExit, side.exitDepth);
  return side;
}

/// What follows a side that can leave depends on its condition, and on the exits inside it.
void Flow::keepExitGuards(const Side& side, bool isOnlyWayOn) {
  if (side.exitDepth == noExit)
    return;
  Guard passed = *side.own;
  passed.holds = !passed.holds;
  passed.form = side.frontier.empty() ? Guard::Form::EarlyExit : Guard::Form::PossibleExit;
  passed.exitDepth = static_cast<uint16_t>(side.exitDepth);
  if (!isOnlyWayOn)
    push(passed);
  if (side.frontier.empty())
    return;
  for (const Guard* inner : guardsSince(side.own, side.last)) {
    Guard kept = *inner;
    kept.form = isOnlyWayOn ? kept.form : Guard::Form::PossibleExit;
    push(kept);
  }
}

void Flow::fork(const Value& condition, Location at, const Body& whenTrue, const Body& whenFalse) {
  if (const std::optional<bool> truth = condition.truth()) {
    if (const Body& taken = *truth ? whenTrue : whenFalse)
      taken();
    return;
  }
  Step& branch = addBranch(condition, at);
  const Side yes =
      runSide(only(branch, Outcome::Holds), {condition, true, Guard::Form::Enclosing, at, &branch}, whenTrue);
  const Side no = runSide(only(branch, Outcome::Fails),
                          {condition, false, Guard::Form::Enclosing, at, &branch}, whenFalse);
  keepExitGuards(yes, no.frontier.empty());
  keepExitGuards(no, yes.frontier.empty());
  frontier_ = merged(yes.frontier, no.frontier);
}

void Flow::either(size_t count, const std::function<void(size_t)>& body) {
  const Frontier before = frontier_;
  Frontier after;
  for (size_t i = 0; i < count; ++i) {
    frontier_ = before;
    body(i);
    after = merged(after, frontier_);
  }
  frontier_ = count > 0 ? after : before;
}

void Flow::repeatCheck(const Value& condition, Location at) {
  const Guard* before = guards_;
  const uint32_t exitDepth = exitDepth_;
  guarded(condition, at, [&] {
    // Most ask whether the object is set up, so no other rule takes the throw to happen.
    add(Effect::Throw, at).traits.add(Trait::Speculative);
    jump(Jump::Throw);
  });
  exitDepth_ = exitDepth;
  if (guards_ == before)
    return;
  Guard passed = *std::exchange(guards_, before);
  passed.isRepeated = true;
  push(passed);
}

void Flow::guarded(const Value& condition, Location at, const Body& body) {
  fork(condition, at, body, nullptr);
}

/// Ends the innermost target, and with it the guards of exits that led no further.
Flow::Target Flow::close(const Guard* base) {
  Target target = std::move(targets_.back());
  targets_.pop_back();
  const auto added = guardsSince(base, std::exchange(guards_, base));
  for (const Guard* guard : added)
    if (guard->exitDepth <= targets_.size())
      push(*guard);
  return target;
}

void Flow::repeat(Loop& loop, bool bodyFirst, const std::function<Value()>& test, const Body& body,
                  const Body& update) {
  const Guard* base = guards_;
  loop.outer = std::exchange(loop_, &loop);
  Step& head = add(Effect::Loop, loop.at);
  loop.head = &head;
  targets_.push_back({Target::Kind::Loop, std::exchange(nextLoopLabel_, {}), &loop});
  Frontier done;
  const auto check = [&] {
    const Value condition = test();
    if (condition.truth() != true && isReachable()) {
      Step& branch = addBranch(condition, loop.at);
      done = only(branch, Outcome::Fails);
      frontier_ = only(branch, Outcome::Holds);
    }
    return condition;
  };
  const Value condition = bodyFirst ? Value() : check();
  const Side round = runSide(frontier_, {condition, true, Guard::Form::Enclosing, loop.at, &head}, body);
  frontier_ = merged(round.frontier, targets_.back().continues);
  if (update && isReachable())
    update();
  if (bodyFirst && isReachable())
    check();
  for (const Tail last : frontier_)
    link(last, head);
  if (!bodyFirst)
    keepExitGuards({only(head), round.own, round.last, round.exitDepth}, false);
  loop_ = loop.outer;
  frontier_ = merged(done, close(base).arrivals);
}

void Flow::select(Location at, size_t count, const std::function<Value(size_t)>& test,
                  const std::function<void(size_t)>& body) {
  const Guard* base = guards_;
  const Step& start = add(Effect::Join, at);
  targets_.push_back({Target::Kind::Switch});
  // The tests come first, as in a chain of `else if`.
  std::vector<Value> conditions(count);
  std::vector<Frontier> matches(count);
  std::vector<const Step*> branches(count, &start);
  Value anyMatches = Values::boolean(false);
  size_t fallback = count;
  for (size_t i = 0; i < count; ++i) {
    conditions[i] = test(i);
    if (conditions[i].isUnset()) {
      fallback = i;
    } else if (conditions[i].truth() == true) {
      matches[i] = std::exchange(frontier_, {});
    } else if (!conditions[i].truth() && isReachable()) {
      Step& branch = addBranch(conditions[i], at);
      branches[i] = &branch;
      matches[i] = only(branch, Outcome::Holds);
      frontier_ = only(branch, Outcome::Fails);
      anyMatches = values_.anyOf(anyMatches, conditions[i]);
    }
  }
  Frontier unmatched = frontier_;
  if (fallback < count) {
    matches[fallback] = std::exchange(unmatched, {});
    conditions[fallback] = values_.negate(anyMatches);
  }

  std::vector<Side> sides;
  Frontier fallingThrough;
  Value condition;
  for (size_t i = 0; i < count; ++i) {
    condition = fallingThrough.empty() ? conditions[i] : values_.anyOf(condition, conditions[i]);
    fallingThrough = merged(fallingThrough, matches[i]);
    if (fallingThrough.empty())
      continue;
    sides.push_back(runSide(fallingThrough, {condition, true, Guard::Form::Enclosing, at, branches[i]},
                            [&] { body(i); }));
    fallingThrough = sides.back().frontier;
  }
  for (const Side& side : sides)
    keepExitGuards(side, false);
  frontier_ = merged(merged(fallingThrough, unmatched), close(base).arrivals);
}

void Flow::tryCatch(Location at, const Body& body, const Body& handler) {
  const Guard* base = guards_;
  Step& start = add(Effect::Join, at);
  start.traits.add(Trait::Try);
  targets_.push_back({Target::Kind::Catch});
  body();
  const Frontier succeeded = frontier_;
  const Guard* afterBody = guards_;
  Frontier caught = memory_.scratch.copy(close(base).arrivals);
  const Guard* kept = std::exchange(guards_, base);
  if (caught.empty()) {
    frontier_ = only(start);
    add(Effect::Reject, at).traits.add(Trait::Speculative);
    caught = frontier_;
  }
  const Guard failed{values_.failure(), true, Guard::Form::Enclosing, at, &start};
  const Side side = runSide(caught, failed, handler);
  if (succeeded.empty()) {
    // Only a failure gets past a `try` that always leaves.
    Guard onlyOnFailure = failed;
    onlyOnFailure.form = Guard::Form::EarlyExit;
    onlyOnFailure.exitDepth = std::min<uint32_t>(exitDepth_, targets_.size());
    push(onlyOnFailure);
  } else if (afterBody != base) {
    guards_ = kept;
  }
  keepExitGuards(side, succeeded.empty());
  frontier_ = merged(succeeded, side.frontier);
}

void Flow::attempt(Location at, const Body& body, const Body& handler, const Body& finalizer) {
  const Guard* base = guards_;
  if (finalizer)
    targets_.push_back({Target::Kind::Finally});
  if (handler)
    tryCatch(at, body, handler);
  else
    body();
  if (!finalizer)
    return;

  // The finalizer is traced once, and leads on to wherever any way into it was going.
  const Target target = close(base);
  const bool completes = isReachable();
  const Guard* afterBody = std::exchange(guards_, base);
  frontier_ = merged(frontier_, target.arrivals);
  finalizer();
  if (!isReachable())
    return;
  Step& end = add(Effect::Join, at);
  const uint32_t exitDepth = exitDepth_;
  for (const auto& [kind, label] : target.held) {
    frontier_ = only(end);
    jump(kind, label);
  }
  exitDepth_ = exitDepth;
  guards_ = afterBody;
  frontier_ = completes ? only(end) : Frontier();
}

void Flow::labeled(std::string_view label, bool isLoop, const Body& body) {
  if (isLoop) {
    nextLoopLabel_ = label;
    body();
    return;
  }
  const Guard* base = guards_;
  targets_.push_back({Target::Kind::Label, label});
  body();
  frontier_ = merged(frontier_, close(base).arrivals);
}

} // namespace durable
