#include "checks/facts/races/races.h"

#include "checks/facts/races/suspect.h"
#include "checks/facts/races/write_shapes.h"

#include <iterator>

namespace durable {
namespace {

using Counted = StaleReads::Counted;

/// Events that share the object in a field see each other's changes, however late it is saved.
bool savesField(const DurableClass& type, const Step& write) {
  const Term* saved = write.value.term;
  if (write.is(Effect::Assign))
    return saved && saved->kind != Term::Kind::Arithmetic &&
           reaches(stepsOf(*write.owner),
                   {{Effect::Write}, [&](const Step& it) { return it.value.term == saved; }});
  return write.is(Effect::Write) &&
         std::ranges::any_of(write.value.origins.places(), [&](const Place* field) {
           return !field->isStored() &&
                  std::ranges::any_of(Cells::of(type).changesOf(*field), [&](const Change& it) {
                    return !it.step->has(Trait::Mutates) && isMadeFrom(it.value, *write.place);
                  });
         });
}

bool mayRace(const DurableClass& type, const Step& write) {
  if (write.is(Effect::Remote))
    return write.access() == Effect::Write;
  if (!write.place || write.place->isShared || write.traits.hasAny({Trait::OnShortLived, Trait::Unclear}) ||
      write.place->isStored() == write.is(Effect::Assign) || write.keepsPromise())
    return false;
  // A field's own object cannot be stale, and a late claim needs a check.
  const bool mayClaim = !write.is(Effect::Delete) && (write.guards || write.is(Effect::Write) ||
                                                      Mark{&write, *write.place, write.value}.isFlag());
  return (mayClaim || rewrites(write) || empties(write) || flagSetBy(type, write)) &&
         !savesField(type, write);
}

/// Where the race is reported once for: the alarm handler, or the function that reads.
Location homeOf(const EntryPoint& entry, const StaleUse& stale) {
  return entry.isWake() ? entry.at : stale.read->owner->location();
}

std::optional<Race> raceAfter(const DurableClass& type, const EntryFilter& isCalled, const StaleUse& stale,
                              Counted counted) {
  const auto letsOthersIn = [](const Step& it) {
    return it.timing != Timing::Gate && it.timing != Timing::Handler;
  };
  for (Occurrence& way : type.occurrences(*stale.use[0], letsOthersIn)) {
    way.path.insert(way.path.end(), stale.use.begin() + 1, stale.use.end());
    if ((way.entry->isAskedFor() || way.entry->isWake()) && !isShared(way.path))
      if (std::optional<Race> race = Suspect(type, isCalled, stale, std::move(way)).race(counted);
          race && !takesTurns(race->write.path))
        return race;
  }
  return std::nullopt;
}

/// Of several writes in one function, the plainest tells the story.
std::pair<bool, size_t> remotenessOf(const Race& race) {
  size_t branches = 0;
  findGuard(race.write.path,
            [&](const Guard& it) { return branches += it.form == Guard::Form::Enclosing ? 1 : 0, false; });
  return {race.isMild, branches + race.write.path.size()};
}

/// Each other read needs the same cure, so its write is named too.
Race plainestOf(const std::vector<Race>& alike) {
  Race plainest = *std::ranges::min_element(alike, {}, remotenessOf);
  std::set<Location> seen{plainest.read->at, plainest.site->at};
  for (const Race& race : alike)
    if (race.isMild == plainest.isMild && !seen.contains(race.site->at) &&
        seen.insert(race.read->at).second) {
      seen.insert(race.site->at);
      plainest.otherSites.push_back(race.site);
    }
  return plainest;
}

} // namespace

std::vector<Race> races(const DurableClass& type, const EntryFilter& isCalled) {
  using Key = std::pair<const void*, std::string_view>;
  std::map<std::pair<Key, Counted>, StaleReads> byCell;
  std::map<std::pair<Key, Location>, size_t> positions;
  // A helper is traced for each of its callers, and a few of those traces stand for the rest.
  constexpr int mostTries = 4;
  std::map<std::tuple<const Place*, Location, Location, Location>, int> tries;
  std::vector<std::vector<Race>> groups;
  for (const Effect effect : {Effect::Write, Effect::Delete, Effect::Assign, Effect::Remote})
    for (const Step* write : type.steps(effect)) {
      if (!mayRace(type, *write))
        continue;
      const Key key{write->place->owner, write->place->key};
      const auto usesCounting = [&](Counted counted) {
        return byCell.try_emplace({key, counted}, type, *write->place, counted).first->second.usesBy(*write);
      };
      Counted counted = Counted::Returned;
      std::vector<StaleUse> uses = usesCounting(counted);
      // To empty it takes no value, so a helper may have done the reading and the sending. And in
      // `{ ...this.state, items: [...old, item] }`, the fresh read gives nothing to the member that is named.
      if (uses.empty() && (empties(*write) || !membersWrittenBack(*write).empty()))
        uses = usesCounting(counted = empties(*write) ? Counted::All : Counted::ReturnedButNotSpread);
      for (const StaleUse& stale : uses)
        if (std::optional<Race> race =
                ++tries[{write->place, write->at, stale.use[0]->at, stale.read->at}] <= mostTries
                    ? raceAfter(type, isCalled, stale, counted)
                    : std::nullopt) {
          const auto [position, isNew] =
              positions.try_emplace({key, homeOf(*race->write.entry, stale)}, groups.size());
          (isNew ? groups.emplace_back() : groups[position->second]).push_back(std::move(*race));
        }
    }
  std::vector<Race> found;
  std::ranges::transform(groups, std::back_inserter(found), plainestOf);
  return found;
}

} // namespace durable
