#include "checks/facts/races/suspect.h"

namespace durable {

bool isRepeatable(const Occurrence& way) {
  const EntryPoint& entry = *way.entry;
  return entry.isAskedFor() && std::ranges::all_of(way.path, &Step::isWaitedFor);
}

Suspect::Suspect(const DurableClass& type, const EntryFilter& isCalled, const StaleUse& stale,
                 Occurrence write)
    : type_(type), isCalled_(isCalled), stale_(stale), write_(std::move(write)), cell_(*write_.step().place) {
  const auto level = std::ranges::find(write_.path, stale.wait->owner, &Step::owner);
  const Search suspension{waits | Effects{Effect::ReadBody}, suspends, isWaitedFor};
  wait_ = joined({write_.path.begin(), level}, findFirst(std::array{stale.wait}, suspension));
}

std::optional<Race> Suspect::race(StaleReads::Counted counted) const {
  if (counted == StaleReads::Counted::ReturnedButNotSpread)
    return lostMember();
  if (counted == StaleReads::Counted::All) {
    std::optional<Race> found = lostAddition();
    return found && found->form == Race::Form::Empties ? found : std::nullopt;
  }

  for (const auto form : {&Suspect::lostMark, &Suspect::lostAddition, &Suspect::lostChange,
                          &Suspect::lostSwitch, &Suspect::lostLead, &Suspect::lateClaim, &Suspect::lateCount,
                          &Suspect::lateLock, &Suspect::doubleSpend})
    if (std::optional<Race> found = (this->*form)())
      return found;
  return std::nullopt;
}

Race Suspect::raceOf(Race::Form form, Occurrence rival, bool isMild) const {
  isMild |= rival && !isCalled_(*rival.entry);
  const auto reader = std::ranges::find(write_.path, stale_.read->owner, &Step::owner);
  // A helper that reads, runs a callback and writes is wrong only for a caller whose callback waits.
  const auto isThatWait = [&](const Value& it) {
    const Atom* callback = it.find(Atom::Kind::Closure);
    return callback && stale_.wait->callee && callback->closure->function == stale_.wait->callee->function;
  };
  const bool isGivenWait =
      reader != write_.path.begin() && std::ranges::any_of(reader[-1]->arguments, isThatWait);
  const Step& site = type_.siteOf({isGivenWait ? reader - 1 : reader, write_.path.end()});
  return {form, cell_, stale_.read, wait_, write_, std::move(rival), isMild, &site};
}

const std::vector<Mark>& Suspect::claims() const {
  return claims_ ? *claims_ : claims_.emplace(claimsBefore(wait_));
}

const std::vector<Path>& Suspect::calls() const {
  if (!calls_) {
    std::vector<const Step*> since = stepsBefore(stale_.use);
    std::erase_if(since, [&](const Step* it) {
      return it->owner == stale_.read->owner && it->index < stale_.read->index;
    });
    calls_ = findAll(since, {{Effect::Remote}, suspends, isWaitedFor});
  }
  return *calls_;
}

bool Suspect::isKeptOut(const Occurrence& other) const {
  if (!flags_)
    flags_ = flagsRaisedBefore(wait_);
  return std::ranges::any_of(*flags_, [&](const Mark& it) { return checkAgainst(it, other.path); }) ||
         std::ranges::any_of(claims(), [&](const Mark& claim) {
           const auto asks = [&](const Step& it) { return it.place->sharesKeyWith(claim.cell); };
           return checkAgainst(claim, other.path) ||
                  (claim.cell.source == Source::Field &&
                   reaches(stepsBefore(other.path), {{Effect::Recall}, asks}));
         });
}

Occurrence Suspect::rival(const StepFilter& wanted,
                          const std::function<bool(const Occurrence&)>& suits) const {
  const auto isOwnWork = [&](const Step* it) { return it->owner->function == stale_.read->owner->function; };
  // The function that reads may be a router, under any number of wrappers.
  const bool isInEntry = write_.entry->hasRoutes() && findGuard({stale_.read}, [](const Guard& it) {
                           return it.condition.origins.hasAny({Source::Input, Source::Unresolved});
                         });
  Occurrence uncalled;
  for (const Step* change : Cells::of(type_).changersOf(cell_))
    for (Occurrence& way : wanted(*change) ? type_.waysTo(*change) : std::vector<Occurrence>()) {
      const bool isOther =
          !areOneEvent(way, write_) && (isInEntry || std::ranges::none_of(way.path, isOwnWork));
      if (isOther && (way.entry->isAskedFor() || (way.entry->isWake() && isRepeatable(write_))) &&
          !isKeptOut(way) && (!suits || suits(way))) {
        if (isCalled_(*way.entry))
          return std::move(way);
        uncalled = std::move(way);
      }
    }
  return uncalled;
}

} // namespace durable
