#include "checks/facts/races/stale_reads.h"

#include <llvm/ADT/STLExtras.h>
#include <utility>

namespace durable {

bool suspends(const Step& step) {
  return step.is(Effect::ReadBody) ||
         (waits.has(step.effect) && step.isWaitedFor() && step.timing != Timing::Gate);
}

StaleReads::StaleReads(const DurableClass& type, const Place& cell, Counted counted)
    : type_(type), cell_(cell), counted_(counted),
      ofOthers_(*type.cached<std::shared_ptr<Summaries>>("", [] { return std::make_shared<Summaries>(); })) {
  std::vector<const Step*> open = cell.isOutside()
                                      ? type.steps(Effect::Remote)
                                      : joined(type.steps(Effect::Read), type.steps(Effect::Recall));
  std::erase_if(open, [&](const Step* it) { return !reads(*it); });
  while (!open.empty()) {
    const Activation& code = *open.back()->owner;
    open.pop_back();
    type.effort().spend(Effort::perVisit);
    if (readers_.insert(&code).second)
      llvm::append_range(open, type.callersOf(code));
  }
}

bool StaleReads::reads(const Step& step) const {
  return (step.access() == Effect::Read || step.is(Effect::Recall)) && step.place->sharesKeyWith(cell_) &&
         !step.has(Trait::EveryRow);
}

bool StaleReads::Ages::add(const Ages& other) {
  const bool isNew = (other.mayBeUntouched && !mayBeUntouched) || (other.wait && !wait) ||
                     (other.fresh && !fresh) || (other.stale && !stale);
  mayBeUntouched |= other.mayBeUntouched;
  wait = wait ? wait : other.wait;
  fresh = fresh ? fresh : other.fresh;
  if (!stale)
    std::tie(stale, staleSince) = std::tie(other.stale, other.staleSince);
  return isNew;
}

StaleReads::Ages StaleReads::effectOf(const Step& step, bool seesReads) const {
  seesReads &= counted_ != Counted::ReturnedButNotSpread || !step.has(Trait::Spread);
  // What another database answers with is old by the time it arrives.
  if (seesReads && reads(step))
    return suspends(step) ? Ages{.stale = &step} : Ages{.fresh = &step};
  if (suspends(step))
    return {.wait = &step};
  if (!step.callee || !step.isWaitedFor() ||
      !step.callee->effects.hasAny(waits | Effects{Effect::ReadBody, Effect::Read, Effect::Recall}))
    return {true};
  // A call whose result is dropped brings its caller nothing newer, unless it is a check that throws. Any
  // other that may read is taken to.
  const Guard* check = step.callee->checks;
  while (check && !check->condition.origins.mentions(cell_))
    check = check->outer;
  seesReads &=
      counted_ == Counted::All || !step.has(Trait::ResultUnused) || (check && step.callee->mayReject);
  const Ages own = summaryOf(*step.callee, seesReads).atEnd;
  if (step.timing == Timing::Gate)
    return own.fresh || own.stale ? Ages{.fresh = &step} : Ages{true};
  return own.fresh || own.stale ? Ages{.fresh = own.fresh, .stale = own.stale} : own;
}

StaleReads::Ages StaleReads::after(const Step& step, const Ages& before, bool seesReads) const {
  const Ages own = effectOf(step, seesReads);
  Ages result = own.mayBeUntouched ? before : Ages();
  if (own.wait) {
    result.add({.wait = before.mayBeUntouched || before.wait ? &step : nullptr});
    // A remote call tells a better story than the wait for a request's body, or one inside the read.
    if (before.stale && !before.staleSince->is(Effect::ReadBody) && before.staleSince != before.stale)
      result.add({.stale = before.stale, .staleSince = before.staleSince});
    result.add({.stale = before.stale ? before.stale : before.fresh, .staleSince = &step});
  }
  result.add(
      {.fresh = own.fresh ? &step : nullptr, .stale = own.stale ? &step : nullptr, .staleSince = &step});
  return result;
}

const StaleReads::Summary& StaleReads::summaryOf(const Activation& code, bool seesReads) const {
  seesReads &= readers_.contains(&code);
  const auto [entry, isNew] = (seesReads ? ofReaders_ : ofOthers_).try_emplace(&code);
  Summary& summary = entry->second;
  if (!isNew)
    return summary;
  std::vector<Ages> before(code.steps.size());
  before[0].mayBeUntouched = true;
  Ages returned;
  // Steps are in the order of execution, so only a loop takes another pass.
  for (bool again = true; std::exchange(again, false);) {
    type_.effort().spend(Effort::perSearch + code.steps.size());
    for (const Step* step : code.steps) {
      const Ages next =
          before[step->index].isReached() ? after(*step, before[step->index], seesReads) : Ages();
      if (step->returnsAfter)
        returned.add(next);
      for (const Step::Edge* edge = step->successors; edge; edge = edge->next)
        again |= before[edge->to->index].add(next) && edge->to->index <= step->index;
    }
  }
  return summary = {std::move(before), returned.isReached() ? returned : Ages{true}};
}

std::vector<StaleUse> StaleReads::usesBy(const Step& step) const {
  std::vector<StaleUse> found;
  std::vector<StaleUse> open{{nullptr, nullptr, {&step}}};
  std::set<std::pair<const Step*, bool>> seen;
  for (size_t i = 0; i < open.size() && !readers_.empty(); ++i) {
    const StaleUse way = open[i];
    const Step& first = *way.use[0];
    type_.effort().spend(Effort::perSearch + way.use.size());
    const Ages before = summaryOf(*first.owner).before[first.index];
    if (before.stale)
      found.push_back({before.stale, before.staleSince, way.use});
    else if (before.fresh && way.wait)
      found.push_back({before.fresh, way.wait, way.use});
    else if (!before.fresh)
      for (const Step* caller : type_.callersOf(*first.owner)) {
        const Step* wait = caller->timing == Timing::Gate ? nullptr : way.wait ? way.wait : before.wait;
        if (caller->startsNow() && seen.emplace(caller, wait != nullptr).second)
          open.push_back({nullptr, wait, joined({caller}, way.use)});
      }
  }
  return found;
}

} // namespace durable
