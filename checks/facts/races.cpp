#include "checks/facts/races.h"

#include "checks/facts/claims.h"
#include "checks/facts/jobs.h"
#include "checks/facts/paths.h"
#include "checks/facts/requests.h"
#include "checks/facts/stale_reads.h"
#include "checks/trace/query.h"
#include "parsers/text.h"

#include <iterator>

namespace durable {
namespace {

using Kind = Atom::Kind;
using Counted = StaleReads::Counted;

constexpr Sources growthMarks{Source::Incremented, Source::Adjusted, Source::Extended};

/// It is the cell's old value with something added: an amount, or an item.
bool buildsOn(const Value& value, const Place& cell) {
  const Sources sources = sourcesOf(value);
  const Atom* list = value.count == 1 && !value.open ? value.first : nullptr;
  const bool isNewList = list && list->kind == Kind::Object && list->object->length;
  return !isNewList && sources.hasAny(growthMarks) && !sources.has(Source::InPlace) &&
         !value.has(Kind::Time) && isMadeFrom(value, cell);
}

/// The members that the write works out from their own last values.
std::vector<Place> totalsOf(const Step& write) {
  std::vector<Place> totals;
  for (const auto& [name, value] : partsWrittenBy(write))
    if (const Place part = memberOf(*write.place, name); buildsOn(value, part))
      totals.push_back(part);
  return totals;
}

/// The members that the write names, and gives what it read from them, changed or not.
std::vector<Place> membersWrittenBack(const Step& write) {
  std::vector<Place> members;
  for (const auto& [name, value] : partsWrittenBy(write))
    if (const Place member = memberOf(*write.place, name); !name.empty() && isMadeFrom(value, member))
      members.push_back(member);
  return members;
}

/// The columns that the statement gives what it read from them, changed or not. A key is not among them.
std::vector<Place> columnsWrittenBack(const Step& write) {
  std::vector<Place> columns = totalsOf(write);
  const std::vector<Slot> parts = partsWrittenBy(write);
  for (const auto& [name, value] : std::span(parts).subspan(write.filter.empty() && !parts.empty() ? 1 : 0)) {
    const Place column = memberOf(*write.place, name);
    const auto isColumn = [&](const Place* it) {
      return it->overlaps(column) && it->member == column.member;
    };
    if (!write.has(Trait::Appends) && !name.empty() && isMadeFrom(value, column) &&
        !value.origins.has(Source::InPlace) && std::ranges::any_of(value.origins.places(), isColumn) &&
        (!write.filter.empty() || writesFixedRow(write)) && parts.size() <= 2)
      columns.push_back(column);
  }
  return columns;
}

/// The flag that the step sets, by the name that tells it from others in its key or table, and its value.
std::optional<std::pair<std::string_view, bool>> flagSetBy(const DurableClass& type, const Step& write) {
  const auto truthOf = [](const Value& it) -> std::optional<bool> {
    const Atom* atom = it.constant();
    if (atom && atom->isExactString())
      return isOneOf(atom->text, {"0", "1", "true", "false"})
                 ? std::optional(isOneOf(atom->text, {"1", "true"}))
                 : std::nullopt;
    return atom && (atom->kind == Kind::Boolean || atom->kind == Kind::Number) ? it.truth() : std::nullopt;
  };
  if (!write.has(Trait::OnRows)) {
    const std::optional<bool> truth = write.is(Effect::Delete) ? false : truthOf(write.value);
    return truth && write.place->isSingle() ? std::optional(std::pair(write.place->member, *truth))
                                            : std::nullopt;
  }
  // In a table of keys and values, the row's key names it.
  const std::vector<Slot> parts = write.is(Effect::Write) ? partsWrittenBy(write) : std::vector<Slot>();
  // In a table of records, it is a column by which rows are chosen.
  for (const auto& [name, value] :
       writesFixedRow(write) && write.filter.empty() ? std::vector<Slot>() : parts)
    if (truthOf(value) && !name.empty() && Cells::of(type).choosesRows(memberOf(*write.place, name)))
      return std::pair(name, *truthOf(value));
  const std::optional<bool> truth =
      parts.size() == 2 && writesFixedRow(write) ? truthOf(parts[1].value) : std::nullopt;
  return truth ? std::optional(std::pair(parts[0].value.string(), *truth)) : std::nullopt;
}

/// It replaces the whole value with one that it made from the old.
bool rewrites(const Step& write) {
  if (write.has(Trait::OnRows))
    return !columnsWrittenBack(write).empty();
  return !write.has(Trait::Mutates) && !write.is(Effect::Delete) &&
         (write.is(Effect::Write) ? isMadeFrom(write.value, *write.place) : !totalsOf(write).empty());
}

bool empties(const Step& write) {
  const std::optional<Change> change = changeBy(write, *write.place);
  if (!change || change->kind != Change::Kind::Clear || !write.place->member.empty())
    return false;
  if (write.traits.hasAny({Trait::OnRows, Trait::Mutates}))
    return write.has(Trait::EveryRow);
  return write.place->isSingle() &&
         (write.is(Effect::Delete) || write.has(Trait::Empties) || write.value.has(Kind::Object) ||
          (write.value.constant() && write.value.least() == 0.0));
}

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

/// Two of these can be under way at once.
bool isRepeatable(const Occurrence& way) {
  const EntryPoint& entry = *way.entry;
  return entry.isAskedFor() && std::ranges::all_of(way.path, &Step::isWaitedFor);
}

/// Judges one write that comes after a stale read.
class Suspect {
public:
  Suspect(const DurableClass& type, const EntryFilter& isCalled, const StaleUse& stale, Occurrence write)
      : type_(type), isCalled_(isCalled), stale_(stale), write_(std::move(write)),
        cell_(*write_.step().place) {
    const auto level = std::ranges::find(write_.path, stale.wait->owner, &Step::owner);
    const Search suspension{waits | Effects{Effect::ReadBody}, suspends, isWaitedFor};
    wait_ = joined({write_.path.begin(), level}, findFirst(std::array{stale.wait}, suspension));
  }

  std::optional<Race> race(Counted counted) const {
    if (counted == Counted::ReturnedButNotSpread)
      return lostMember();
    if (counted == Counted::All) {
      std::optional<Race> found = lostAddition();
      return found && found->form == Race::Form::Empties ? found : std::nullopt;
    }

    for (const auto form :
         {&Suspect::lostMark, &Suspect::lostAddition, &Suspect::lostChange, &Suspect::lostSwitch,
          &Suspect::lateClaim, &Suspect::lateCount, &Suspect::lateLock, &Suspect::doubleSpend})
      if (std::optional<Race> found = (this->*form)())
        return found;
    return std::nullopt;
  }

private:
  Race raceOf(Race::Form form, Occurrence rival = {}, bool isMild = false) const {
    isMild |= rival && !isCalled_(*rival.entry);
    const auto reader = std::ranges::find(write_.path, stale_.read->owner, &Step::owner);
    return {form,        cell_,
            stale_.read, wait_,
            write_,      std::move(rival),
            isMild,      &type_.siteOf({reader, write_.path.end()})};
  }

  const std::vector<Mark>& claims() const {
    return claims_ ? *claims_ : claims_.emplace(claimsBefore(wait_));
  }

  bool isKeptOut(const Occurrence& other) const {
    return std::ranges::any_of(claims(), [&](const Mark& claim) {
      const auto asks = [&](const Step& it) { return it.place->sharesKeyWith(claim.cell); };
      return checkAgainst(claim, other.path) ||
             (!claim.cell.isStored() && reaches(stepsBefore(other.path), {{Effect::Recall}, asks}));
    });
  }

  /// A wanted change of the cell by another event that can get in. An alarm beside a job is its watchdog.
  Occurrence rival(const StepFilter& wanted, const std::function<bool(const Occurrence&)>& suits = {}) const {
    const auto isOwnWork = [&](const Step* it) {
      return it->owner->function == stale_.read->owner->function;
    };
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

  /// The event adds to what it read, in the value that it writes or by changing that beforehand.
  bool accumulates() const {
    const auto adds = [&](const Step& it) {
      return it.has(Trait::Mutates) && it.place && it.place->sharesKeyWith(cell_) &&
             (it.name.empty() ? !it.value.isNothing() : buildsOn(it.value, *it.place));
    };
    return !totalsOf(write_.step()).empty() || reaches(stepsBefore(write_.path), {{Effect::Assign}, adds});
  }

  std::optional<Race> lostChange() const {
    const Step& write = write_.step();
    // What is written only when nothing is there is new, whatever else its variable may hold.
    // A key that is worked out from what was read is another key.
    if (!rewrites(write) || empties(write) ||
        (!cell_.isSingle() && !write.query && isMadeFrom(write.argument(0), cell_) &&
         !write.argument(0).has(Kind::Object) && write.argument(0).origins.has(Source::Adjusted)) ||
        checkAgainst({&write, wholeOf(cell_), Value::unknown()}, stale_.use))
      return std::nullopt;
    const std::vector<Place> totals = totalsOf(write);
    const bool isOnlyCount = write.has(Trait::OnRows) || (!totals.empty() && !write.value.has(Kind::Object) &&
                                                          !write.value.origins.has(Source::Extended));
    const auto isUndone = [&](const Step& other) {
      if (write.has(Trait::OnRows))
        return std::ranges::any_of(columnsWrittenBack(write), [&](const Place& total) {
          const std::optional<Change> change = changeBy(other, total);
          const bool isOtherRow =
              writesFixedRow(write) && writesFixedRow(other) &&
              !(*partsWrittenBy(write)[0].value.first == *partsWrittenBy(other)[0].value.first);
          return change && change->kind != Change::Kind::Clear && isMadeFrom(change->value, total) &&
                 !isOtherRow;
        });
      // Long work that writes its record back also brings back one that was deleted meanwhile.
      return other.is(Effect::Delete) ? !isOnlyCount && !isRepeatable(write_)
                                      : rewrites(other) || (!cell_.isStored() && other.has(Trait::Mutates));
    };
    // A loader that waits only to fill in a missing member does so once.
    const bool repairsAsItReads =
        stale_.wait == stale_.read &&
        findGuard({std::ranges::find(wait_, stale_.wait) + 1, wait_.end()}, [&](const Guard& it) {
          return it.form == Guard::Form::Enclosing && it.condition.origins.mentions(cell_);
        });
    const bool needsFailureToo = isRepeatable(write_) && failureOn(type_, write_.path);
    // Two requests seldom edit the same one of many records at once, unless each adds to it.
    if (Occurrence other = rival(isUndone))
      return raceOf(Race::Form::WritesBack, std::move(other),
                    (!cell_.isSingle() && !write_.entry->isWake() && !accumulates()) || repairsAsItReads ||
                        needsFailureToo);
    return isRepeatable(write_) && accumulates() && claims().empty()
               ? std::optional(raceOf(Race::Form::WritesBack, {}, needsFailureToo))
               : std::nullopt;
  }

  /// The rest of the record is read afresh, so only a change to a member that the write names is lost.
  std::optional<Race> lostMember() const {
    if (!totalsOf(write_.step()).empty())
      return lostChange();
    const std::vector<Place> members = membersWrittenBack(write_.step());
    // What is only passed through, as an id is, will be the same in the other event.
    const auto edits = [&](const Step& it) {
      return it.has(Trait::Mutates) && it.place && it.place->sharesKeyWith(cell_);
    };
    const auto isNewRecord = [&](const Slot& it) {
      return it.value.has(Kind::Object) && std::ranges::count(members, it.name, &Place::member) > 0;
    };
    if (std::ranges::none_of(partsWrittenBy(write_.step()), isNewRecord) &&
        !reaches(stepsBefore(stale_.use), {{Effect::Assign}, edits}))
      return std::nullopt;
    Occurrence other = rival([&](const Step& it) {
      return it.is(Effect::Write) && std::ranges::any_of(partsWrittenBy(it), [&](const Slot& part) {
               return std::ranges::count(members, part.name, &Place::member) > 0 &&
                      sourcesOf(part.value).has(Source::Input) && it.at != write_.step().at;
             });
    });
    return other ? std::optional(raceOf(Race::Form::WritesBack, std::move(other))) : std::nullopt;
  }

  /// The alarm picks rows by a flag, and after the wait raises it again in a row that a caller has switched
  /// off.
  std::optional<Race> lostSwitch() const {
    const Step& write = write_.step();
    for (const Slot& part : write_.entry->isWake() && !write.filter.empty() && write.is(Effect::Write)
                                ? partsWrittenBy(write)
                                : std::vector<Slot>()) {
      const auto picksBy = [&](const Step& it) {
        return it.place->sharesKeyWith(cell_) && std::ranges::count(it.filter, part.name, &Place::member) > 0;
      };
      const auto switchesOff = [&](const Step& it) {
        const std::optional<Change> change = it.is(Effect::Write) && !it.filter.empty()
                                                 ? changeBy(it, memberOf(cell_, part.name))
                                                 : std::nullopt;
        return change && change->value.least() == 0.0;
      };
      if (part.value.greatest() == 1.0 && !picksBy(write) &&
          reaches(*stale_.read, {{Effect::Read}, picksBy}) && !failureOn(type_, write_.path))
        if (Occurrence other =
                rival(switchesOff, [](const Occurrence& it) { return it.entry->isAskedFor(); });
            other && part.value.least() == 0.0) {
          Race race = raceOf(Race::Form::WritesBack, std::move(other));
          race.cell = memberOf(cell_, part.name);
          return race;
        }
    }
    return std::nullopt;
  }

  /// A flag says that something has changed and is to be sent, and is lowered only after the call.
  std::optional<Race> lostMark() const {
    const auto lowered = flagSetBy(type_, write_.step());
    const auto asks = [&](const Guard& it) { return it.condition.origins.mentions(cell_); };
    const bool picksMarkedRows =
        lowered && !write_.step().filter.empty() &&
        reaches(*stale_.read, {{Effect::Read}, [&](const Step& it) {
                                 return std::ranges::count(it.filter, lowered->first, &Place::member) > 0;
                               }});
    if (!lowered || lowered->second || !(picksMarkedRows || findGuard(wait_, asks)) ||
        std::ranges::any_of(claims(), [&](const Mark& it) {
          const auto flag = flagSetBy(type_, *it.step);
          return it.cell.sharesKeyWith(cell_) &&
                 (!writesFixedRow(*it.step) || (flag && flag->first == lowered->first));
        }))
      return std::nullopt;
    const std::vector<Path> calls =
        findAll(stepsBefore(stale_.use), {{Effect::Remote}, suspends, isWaitedFor});
    const auto changesWhatIsSent = [&](const Step& it) {
      return it.place &&
             std::ranges::any_of(calls, [&](const Path& call) { return isGiven(*call.back(), *it.place); });
    };
    const auto changesOtherCell = [&](const Step& it) {
      // What the alarm sends may be worked out by a library, from anything that a caller has added.
      const bool feedsAlarm = write_.entry->isWake() && it.value.origins.has(Source::Input) &&
                              (it.has(Trait::Appends) || it.has(Trait::Lengthens));
      return it.place && (feedsAlarm || changesWhatIsSent(it)) && !it.place->sharesKeyWith(cell_);
    };
    // A test in its `WHERE` of what the other event changes, a version say, leaves that row marked.
    const auto changesItsRow = [&](const Step& it) {
      const std::vector<Slot> parts = partsWrittenBy(it);
      const auto isTested = [&](const Slot& part) {
        return part.name != lowered->first &&
               std::ranges::count(write_.step().filter, part.name, &Place::member) > 0;
      };
      return picksMarkedRows && (!it.filter.empty() || (it.query && contains(it.query->text, "excluded."))) &&
             changesWhatIsSent(it) && parts.size() > 1 &&
             std::none_of(parts.begin() + (it.filter.empty() ? 1 : 0), parts.end(), isTested);
    };
    Occurrence other =
        rival([&](const Step& it) { return flagSetBy(type_, it) == std::pair(lowered->first, true); },
              [&](const Occurrence& way) {
                // A flag that turns either event away is a lock.
                const Mark raised = marksBy(way.step())[0];
                return (write_.step().has(Trait::OnRows) ||
                        (!checkAgainst(raised, way.path) && !checkAgainst(raised, wait_))) &&
                       (changesItsRow(way.step()) ||
                        reaches(stepsAround(way.path), {stateChanges, changesOtherCell}));
              });
    return other ? std::optional(raceOf(Race::Form::ClearsMark, std::move(other))) : std::nullopt;
  }

  std::optional<Race> lostAddition() const {
    if (!empties(write_.step()))
      return std::nullopt;
    const auto isSent = [&](const Step& it) { return isGiven(it, cell_); };
    const auto refills = [&](const Step& it) { return it.place->sharesKeyWith(cell_); };
    if (!reaches(stepsBefore(stale_.use), {{Effect::Remote}, isSent, isWaitedFor}) ||
        (write_.step().has(Trait::OnRows) && reaches(stepsAfter(write_.step()), {{Effect::Write}, refills})))
      return std::nullopt;
    const auto fillsCache = [&](const Step& it) {
      return it.value.origins.has(Source::Remote) &&
             it.findGuard([&](const Guard& guard) { return guard.condition.origins.mentions(cell_); });
    };
    const auto adds = [&](const Step& it) {
      return it.has(Trait::Appends) ||
             (it.has(Trait::Mutates) ? it.name.empty() && !it.value.isNothing() && !fillsCache(it)
                                     : !it.has(Trait::OnRows) && rewrites(it));
    };
    if (Occurrence other = rival(adds))
      return raceOf(Race::Form::Empties, std::move(other));
    const auto replaces = [&](const Step& it) {
      return it.is(Effect::Write) && it.value.origins.has(Source::Input);
    };
    Occurrence other = write_.step().is(Effect::Delete) ? rival(replaces) : Occurrence();
    return other && !checkAgainst(marksBy(other.step())[0], other.path)
               ? std::optional(raceOf(Race::Form::DeletesSlot, std::move(other), true))
               : std::nullopt;
  }

  /// Doing it twice does harm: it is known to, or the mark is a record that it was done and no cache.
  bool mustHappenOnce(const Step& operation, const Mark& mark) const {
    const Repetition repetition = repetitionOfCall(operation);
    const Sources sources = sourcesOf(mark.value);
    // A new row for a call that carries more than settings records that call, whatever it keeps of the
    // answer.
    const bool isLogged = write_.step().has(Trait::Appends) &&
                          sourcesOf(operation.argument(1)).hasAny({Source::Input, Source::Remote});
    const bool isCache = write_.step().value.origins.has(Source::Remote) &&
                         (!cell_.isSingle() || write_.step().has(Trait::OnRows)) && !isLogged;
    const bool isRecord =
        mark.value.constant() || (sources.has(Source::Input) && !sources.has(Source::Remote));
    return repetition == Repetition::Unsafe
               ? !isCache
               : repetition == Repetition::Unknown && type_.isDurable(cell_) && isRecord;
  }

  /// Only some of the runs that get to the write make that call, so it is not what the check is for.
  bool isDetour(const Step& call) const {
    return call.findGuard([&](const Guard& own) {
      return own.form == Guard::Form::Enclosing && own.condition.origins.has(Source::Input) &&
             !findGuard(write_.path, [&](const Guard& it) { return it.branch == own.branch; });
    });
  }

  std::optional<Race> lateClaim() const {
    if (!isRepeatable(write_) || write_.step().isInCatch())
      return std::nullopt;
    const std::vector<const Step*> before = stepsBefore(stale_.use);
    std::vector<Mark> marks = marksBy(write_.step());
    for (const Step* change : before)
      if (change->is(Effect::Assign) && change->place && change->place->sharesKeyWith(cell_))
        std::ranges::copy(marksBy(*change), std::back_inserter(marks));
    for (const Mark& mark : marks) {
      const Guard* check = mark.value.truth() == false ? nullptr : checkAgainst(mark, write_.path);
      for (const Path& call :
           check ? findAll(before, {{Effect::Remote}, suspends, isWaitedFor}) : std::vector<Path>()) {
        // A word in a field more often spares a call than forbids it, and the project's own objects and
        // queues mostly take a repeat in their stride.
        Race race = raceOf(Race::Form::ClaimsLate, {},
                           (!cell_.isStored() && mark.value.constant()) || isQuick(type_, *call.back()) ||
                               isDetour(*call[0]));
        race.cell = mark.cell;
        race.wait =
            joined({write_.path.begin(), std::ranges::find(write_.path, call[0]->owner, &Step::owner)}, call);
        if (checkAgainst(mark, race.wait) == check && mustHappenOnce(*call.back(), mark) &&
            claimsBefore(race.wait).empty() && claims().empty())
          return race;
      }
    }
    return std::nullopt;
  }

  /// The event holds a table's rows against a limit, makes the call that it is for, and only then adds its
  /// row.
  std::optional<Race> lateCount() const {
    const auto isLimit = [&](const Comparison& test, bool) {
      return test.comparesSize() && isMadeFrom(test.left, cell_) != isMadeFrom(test.right, cell_) &&
             test.left.least() != 0.0 && test.right.least() != 0.0;
    };
    const auto turnsAway = [&](const Guard& it) {
      return it.form != Guard::Form::PossibleExit && it.anyTest(isLimit);
    };
    const auto costs = [&](const Step& it) {
      return suspends(it) && repetitionOfCall(it) == Repetition::Unsafe;
    };
    const Path call = write_.step().has(Trait::Appends) && isRepeatable(write_) && findGuard(wait_, turnsAway)
                          ? findFirst(stepsBefore(stale_.use), {{Effect::Remote}, costs, isWaitedFor})
                          : Path();
    return !call.empty() && !failureOn(type_, write_.path) && claims().empty()
               ? std::optional(raceOf(Race::Form::CountsLate, {}, isDetour(*call[0])))
               : std::nullopt;
  }

  /// The event finds a flag down, lets others in, and only then raises it for the work that follows.
  std::optional<Race> lateLock() const {
    const Mark mark{&write_.step(), cell_, write_.step().value};
    const Guard* check = mark.isFlag() && isRepeatable(write_) ? checkAgainst(mark, wait_) : nullptr;
    const std::vector<const Step*> after = check ? stepsAfter(write_.step()) : Path();
    const auto lowers = [&](const Step& it) {
      const std::optional<Change> change = changeBy(it, cell_);
      return change && change->kind == Change::Kind::Clear;
    };
    return reaches(after, {waits, suspends, isWaitedFor}) && reaches(after, {stateChanges, lowers}) &&
                   std::ranges::none_of(claims(), &Mark::isFlag)
               ? std::optional(raceOf(Race::Form::LocksLate))
               : std::nullopt;
  }

  /// The event sends a stored value in a request and puts the answer in its place. That request changes
  /// something, as one with a refresh token does, or what it gives is passed on in one that does, as with a
  /// cursor.
  std::optional<Race> doubleSpend() const {
    const Step& write = write_.step();
    if (!write.is(Effect::Write) || !isRepeatable(write_))
      return std::nullopt;
    // Callers that arrive together all find that it has run out.
    const bool isDue =
        findGuard(wait_, [](const Guard& it) { return it.condition.origins.has(Source::Clock); });
    for (const Slot& part : partsWrittenBy(write)) {
      const Place member = memberOf(cell_, part.name);
      const auto names = [&](const Value& it) {
        return isMadeFrom(it, member) && std::ranges::any_of(it.origins.places(), [&](const Place* place) {
                 return place->overlaps(member) && place->member == member.member;
               });
      };
      const auto spends = [&](const Step& call) {
        const Value* body = call.argument(1).option("body");
        const auto asksFrom = [&](const Step& it) { return names(it.argument(0)); };
        return suspends(call) && body && repetitionOfCall(call) == Repetition::Unsafe &&
               ((names(*body) && isDue) || (call.loop && body->origins.has(Source::Remote) &&
                                            reaches(stepsBefore(stale_.use), {{Effect::Remote}, asksFrom})));
      };
      if (part.value.origins.has(Source::Remote) && !part.value.has(Kind::Time) &&
          !part.value.has(Kind::Object) &&
          reaches(stepsBefore(stale_.use), {{Effect::Remote}, spends, isWaitedFor}) && claims().empty()) {
        Race race = raceOf(Race::Form::SpendsTwice);
        race.cell = member;
        return race;
      }
    }
    return std::nullopt;
  }

  const DurableClass& type_;
  const EntryFilter& isCalled_;
  const StaleUse& stale_;
  Occurrence write_;
  Place cell_;
  Path wait_;
  mutable std::optional<std::vector<Mark>> claims_;
};

bool mayRace(const DurableClass& type, const Step& write) {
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
  for (const Effect effect : {Effect::Write, Effect::Delete, Effect::Assign})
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
