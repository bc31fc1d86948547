#include "checks/trace/search.h"

#include <iterator>
#include <llvm/ADT/DenseSet.h>
#include <utility>

namespace durable {
namespace {

/// Clearing a mark for each step of a function is done many at a time.
constexpr size_t marksPerUnit = 256;

Effort& effortOf(const Step& step) {
  return *step.owner->effort;
}

std::vector<Path> breadthFirst(std::span<const Step* const> from, const Search& search, bool stopAtFirst) {
  struct Visit {
    const Step* step;
    size_t caller;
  };
  constexpr size_t none = ~size_t{0};
  std::vector<Visit> queue;
  if (from.empty())
    return {};
  Effort& effort = effortOf(*from.front());
  effort.spend(Effort::perSearch);
  const auto enqueue = [&](std::span<const Step* const> steps, size_t caller) {
    effort.spend(steps.size());
    for (const Step* step : steps)
      if (step->reach().hasAny(search.effects) && search.follow(*step))
        queue.push_back({step, caller});
  };
  enqueue(from, none);
  std::vector<Path> found;
  llvm::DenseSet<const Activation*> seen;
  for (size_t i = 0; i < queue.size(); ++i) {
    const Step& step = *queue[i].step;
    effort.spend(Effort::perVisit);
    if (search.effects.has(step.effect) && search.accept(step)) {
      Path& path = found.emplace_back();
      for (size_t at = i; at != none; at = queue[at].caller)
        path.push_back(queue[at].step);
      effort.spend(Effort::perSearch + Effort::perVisit * path.size());
      std::reverse(path.begin(), path.end());
      if (stopAtFirst)
        break;
    }
    if (step.callee && step.callee->effects.hasAny(search.effects) && seen.insert(step.callee).second)
      enqueue(step.callee->steps, i);
  }
  return found;
}

template <typename Neighbours>
std::vector<const Step*> alongPath(const Path& path, Neighbours neighbours) {
  std::vector<const Step*> all;
  for (const Step* step : path)
    std::ranges::copy(neighbours(*step), std::back_inserter(all));
  return all;
}

} // namespace

std::vector<Path> findAll(std::span<const Step* const> from, const Search& search) {
  return breadthFirst(from, search, false);
}

Path findFirst(std::span<const Step* const> from, const Search& search) {
  std::vector<Path> found = breadthFirst(from, search, true);
  return found.empty() ? Path() : std::move(found[0]);
}

bool reaches(const Step& from, const Search& search) {
  return from.reach().hasAny(search.effects) && !findFirst(std::array{&from}, search).empty();
}

std::vector<const Step*> stepsBefore(const Step& step) {
  std::vector<bool> leadsThere(step.owner->steps.size());
  leadsThere[step.index] = true;
  // A loop's body leads on only through its head, which comes earlier, so it takes a further pass.
  for (bool again = true; std::exchange(again, false);) {
    effortOf(step).spend(Effort::perSearch + step.owner->steps.size());
    for (uint32_t index = step.index; index-- > 0;) {
      const Step& earlier = *step.owner->steps[index];
      for (const Step::Edge* edge = earlier.successors; edge && !leadsThere[index]; edge = edge->next) {
        const bool startsNextRound = edge->to->index <= index && step.isIn(*edge->to->loop);
        leadsThere[index] = leadsThere[edge->to->index] && !startsNextRound;
        again |= leadsThere[index] && earlier.is(Effect::Loop);
      }
    }
  }
  std::vector<const Step*> before;
  for (uint32_t index = 0; index < step.index; ++index)
    if (leadsThere[index])
      before.push_back(step.owner->steps[index]);
  return before;
}

std::vector<const Step*> stepsAfter(const Step& step) {
  std::vector<bool> seen(step.owner->steps.size());
  seen[step.index] = true;
  std::vector<const Step*> after{&step};
  for (size_t i = 0; i < after.size(); ++i)
    for (const Step::Edge* edge = after[i]->successors; edge; edge = edge->next)
      if (!seen[edge->to->index]) {
        seen[edge->to->index] = true;
        after.push_back(edge->to);
      }
  effortOf(step).spend(Effort::perSearch + seen.size() / marksPerUnit + Effort::perVisit * after.size());
  after.erase(after.begin());
  std::ranges::sort(after, {}, &Step::index);
  return after;
}

std::vector<const Step*> stepsBefore(const Path& path) {
  return alongPath(path, [](const Step& step) { return stepsBefore(step); });
}

std::vector<const Step*> stepsAfter(const Path& path) {
  return alongPath(path, [](const Step& step) { return stepsAfter(step); });
}

std::vector<const Step*> stepsAround(const Path& path) {
  std::vector<const Step*> around = stepsBefore(path);
  std::ranges::copy(stepsAfter(path), std::back_inserter(around));
  return around;
}

bool comesBefore(const Path& first, const Path& second) {
  const auto [a, b] = std::ranges::mismatch(first, second);
  return a != first.end() && b != second.end() && (*a)->index < (*b)->index;
}

const Step* exitAvoiding(const Step& from, const StepFilter& isBarrier) {
  // Each step is queued with the last jump on the way to it, which is what a `finally` then resumes.
  std::vector<std::pair<const Step*, const Step*>> queue{{&from, nullptr}};
  std::vector<bool> seen(from.owner->steps.size());
  effortOf(from).spend(Effort::perSearch + seen.size() / marksPerUnit);
  for (size_t i = 0; i < queue.size(); ++i) {
    effortOf(from).spend(Effort::perVisit);
    auto [step, jump] = queue[i];
    if (i > 0 && isBarrier(*step))
      continue;
    if (Effects{Effect::Return, Effect::Throw, Effect::Reject}.has(step->effect) &&
        !(jump && step->has(Trait::Implied)))
      jump = step;
    if (step->returnsAfter || step->throwsAfter)
      return jump ? jump : step;
    for (const Step::Edge* edge = step->successors; edge; edge = edge->next)
      if (!seen[edge->to->index]) {
        seen[edge->to->index] = true;
        queue.emplace_back(edge->to, jump);
      }
  }
  return nullptr;
}

bool encloses(const Step& branch, const std::function<bool(const Guard&, const Step&)>& wanted) {
  for (const Step* inner : stepsOf(*branch.owner).subspan(branch.index + 1)) {
    const Guard* guard = inner->findGuard([&](const Guard& it) {
      effortOf(branch).spend(1);
      return it.branch == &branch && it.form == Guard::Form::Enclosing;
    });
    if (guard && wanted(*guard, *inner))
      return true;
    // The other cases of a `switch` come in between.
    const auto isOfSwitch = [&](const Guard& it) {
      return it.at == branch.at && it.form == Guard::Form::Enclosing;
    };
    if (!guard && inner->timing != Timing::Handler && inner->at != branch.at && !inner->findGuard(isOfSwitch))
      break;
  }
  return false;
}

const Guard* findCheck(const Path& path, const std::function<bool(const Guard&)>& wanted) {
  if (const Guard* own = findGuard(path, wanted))
    return own;
  for (const Step* step : path)
    for (const Guard* guard = step->guards; guard; guard = guard->outer)
      if (guard->isRepeated && wanted(*guard))
        return guard;
  return nullptr;
}

const Guard* findGuard(const Path& path, const std::function<bool(const Guard&)>& wanted) {
  for (const Step* step : path)
    if (const Guard* guard = step->findGuard([&](const Guard& it) {
          effortOf(*step).spend(1);
          return wanted(it);
        }))
      return guard;
  return nullptr;
}

const Step& sourceOfValue(const Path& path) {
  const Value& value = path.back()->value;
  return **std::find_if(path.begin(), path.end() - 1, [&](const Step* call) {
    return value.count > 0 && std::ranges::count(call->arguments, value.first, &Value::first) > 0;
  });
}

const Step* rejectionBefore(const Step& callback) {
  for (const Atom& atom :
       callback.has(Trait::Continuation) ? callback.value.atoms() : std::span<const Atom>())
    if (const Step* promise = promisedStep(atom);
        promise && !atom.flag &&
        (promise->is(Effect::Remote) || (promise->callee && promise->callee->mayReject)))
      return promise;
  return nullptr;
}

bool passesRejectionOn(const Step& step) {
  const auto getsOut = [&](const Step* it) {
    return it->is(Effect::Reject) && std::ranges::count(it->value.atoms(), &step, promisedStep) > 0 &&
           exitAvoiding(
               *it, [](const Step& next) { return next.is(Effect::Return) && !next.has(Trait::Implied); }) &&
           (it->throwsAfter || std::ranges::any_of(stepsAfter(*it), &Step::throwsAfter));
  };
  effortOf(step).spend(step.owner->steps.size());
  return step.timing == Timing::Awaited ? std::ranges::any_of(step.owner->steps, getsOut)
                                        : step.isWaitedFor();
}

bool isShared(const Path& path) {
  return std::ranges::any_of(path, [](const Step* step) { return step->has(Trait::SharesCallbacks); });
}

bool passesThrough(const Path& path, const ir::Function& function) {
  return std::ranges::any_of(path, [&](const Step* step) { return step->owner->function == &function; });
}

Path branchOff(const Path& along, const Path& found) {
  return joined({along.begin(), std::ranges::find(along, found[0]->owner, &Step::owner)}, found);
}

Path joined(Path first, const Path& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

} // namespace durable
