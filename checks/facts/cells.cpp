#include "checks/facts/cells.h"

#include "checks/trace/query.h"
#include "checks/trace/values.h"
#include "parsers/sql/statements.h"
#include "parsers/sql/tokens.h"

#include <iterator>

namespace durable {
namespace {

using Kind = Atom::Kind;

bool isEmptyValue(const Value& value) {
  const auto isEmpty = [](const Atom& atom) {
    return atom.kind == Kind::Object ? atom.object->isEmpty() : Value(&atom, 1).truth() == false;
  };
  return !value.open && std::ranges::any_of(value.atoms(), isEmpty);
}

Change changeTo(const Step& step, const Value& value) {
  const bool increments = value.origins.has(Source::Incremented) && !value.has(Kind::Object);
  return {increments                                        ? Change::Kind::Increment
          : isEmptyValue(value) || step.has(Trait::Empties) ? Change::Kind::Clear
                                                            : Change::Kind::Set,
          &step, value};
}

/// It only brings back what is stored.
bool loads(const Change& change) {
  return change.step->is(Effect::Assign) && change.kind == Change::Kind::Set &&
         change.value.origins.has(Source::Stored) && change.value.term && !change.value.has(Kind::Test);
}

/// The event goes on to ask whether the value that it has stored is empty, so it can be.
bool mayBeEmpty(const DurableClass& type, const Change& change) {
  const auto asksAboutIt = [&](const Comparison& test, bool) {
    return test.operation.empty() && test.left.term == change.value.term &&
           test.left.origins.sources == change.value.origins.sources;
  };
  return std::ranges::any_of(stepsAfter(type.occurrence(*change.step).path), [&](const Step* it) {
    return it->is(Effect::Branch) && anyTestIn(it->value, true, asksAboutIt);
  });
}

sql::Statement statementOf(const Step& step) {
  const std::vector<sql::Statement> all = sql::parse(step.query ? step.query->text : "");
  return all.empty() ? sql::Statement() : all[0];
}

bool isBesideWipe(const Step& step) {
  return step.owner->effects.has(Effect::Wipe);
}

} // namespace

Place memberOf(const Place& whole, std::string_view name) {
  Place member = whole;
  member.member = name.empty() ? whole.member : name;
  return member;
}

Place wholeOf(const Place& cell) {
  Place whole = cell;
  whole.member = {};
  return whole;
}

bool writesFixedRow(const Step& write) {
  const std::vector<Slot> columns = partsWrittenBy(write);
  const Atom* key = columns.empty() ? nullptr : columns[0].value.constant();
  return key && (key->kind == Kind::Number || (key->isExactString() && !write.has(Trait::Appends)));
}

bool mayWriteSameRow(const Step& write, const Step& other) {
  if (!writesFixedRow(write) || partsWrittenBy(other).empty())
    return true;
  const Atom& own = *partsWrittenBy(write)[0].value.first;
  const Value key = partsWrittenBy(other)[0].value;
  const auto mayBeOwn = [&](const Atom& it) {
    return it.kind == Kind::String && own.kind == Kind::String
               ? Place{.key = it.text}.sharesKeyWith({.key = own.text})
               : it == own;
  };
  return key.open || key.unstable || std::ranges::any_of(key.atoms(), mayBeOwn);
}

bool testsWhatItSets(const Step& write) {
  return !write.filter.empty() && std::ranges::any_of(partsWrittenBy(write), [&](const Slot& part) {
    return !part.name.empty() && std::ranges::count(write.filter, part.name, &Place::member) > 0;
  });
}

bool takesEveryRow(const Step& read) {
  const auto chooses = [](const sql::Token& it) {
    return it.isAny({"where", "case", "iif", "join", "having"});
  };
  return read.has(Trait::OnRows) && read.filter.empty() &&
         std::ranges::none_of(sql::tokenize(read.query ? read.query->text : ""), chooses);
}

bool passesOver(const Step& statement, const Place& column, std::string_view word) {
  return !word.empty() &&
         std::ranges::any_of(statementOf(statement).equalities, [&](const sql::Assignment& it) {
           return it.column == column.member && it.expression != word;
         });
}

bool mayTakeRowFrom(const Step& read, const Step& step) {
  const sql::Statement picking = statementOf(read);
  const sql::Statement changing = statementOf(step);
  const auto isAmong = [](const sql::Assignment& wanted, const std::vector<sql::Assignment>& all,
                          bool isSame) {
    return std::ranges::any_of(all, [&](const sql::Assignment& it) {
      return it.column == wanted.column && (it.expression == wanted.expression) == isSame;
    });
  };
  const auto isOfOtherRows = [&](const sql::Assignment& it) {
    return isAmong(it, picking.equalities, false);
  };
  const auto unpicks = [&](const sql::Assignment& it) {
    return std::ranges::count(picking.conditionNames, it.column) > 0 &&
           !isAmong(it, picking.equalities, true);
  };
  return picking.verb != sql::Verb::Select || changing.table != picking.table ||
         (std::ranges::none_of(changing.equalities, isOfOtherRows) &&
          (changing.verb != sql::Verb::Update || std::ranges::any_of(changing.assignments, unpicks)));
}

std::vector<Slot> partsWrittenBy(const Step& write) {
  const Atom* record = write.value.count == 1 && !write.value.open ? write.value.find(Kind::Object) : nullptr;
  if (!record || !write.place->member.empty() || record->object->shape != Object::Shape::Record)
    return {{write.place->member, write.value}};
  return {record->object->slots.begin(), record->object->slots.end()};
}

std::optional<Change> changeBy(const Step& step, const Place& cell) {
  if (!step.place || step.is(Effect::Wipe) || step.access() == Effect::Read || step.is(Effect::Recall) ||
      !step.place->overlaps(cell) || step.place->key.empty() != cell.key.empty())
    return std::nullopt;
  if (step.access() == Effect::Delete)
    return Change{Change::Kind::Clear, &step, Values::nothing()};
  if (step.has(Trait::Mutates) && (step.name.empty() || cell.member.empty())) {
    const bool removes = step.name.empty() && step.value.isNothing();
    return Change{removes ? Change::Kind::Clear : Change::Kind::Add, &step, step.value};
  }
  if (step.place->member == cell.member)
    return step.has(Trait::Appends) ? Change{Change::Kind::Add, &step, step.value}
                                    : changeTo(step, step.value);
  for (const auto& [name, value] : partsWrittenBy(step)) {
    if (name == cell.member)
      return changeTo(step, value);
    // A record that is put back as it was read has had its changes noted one by one.
    if (name.empty() && !value.origins.mentions(*step.place))
      return isEmptyValue(value) ? changeTo(step, value)
                                 : Change{Change::Kind::Set, &step, Value::unknown(value.origins)};
  }
  return std::nullopt;
}

bool Cells::isDatedByEveryStartUp(const Place& cell) const {
  const auto isUnguarded = [](const Step& step) { return step.startsNow() && !step.guards; };
  return std::ranges::any_of(changesOf(cell), [&](const Change& it) {
    return it.step->is(Effect::Write) && it.value.has(Kind::Time) && !it.step->guards &&
           std::ranges::count(type_.occurrences(*it.step, isUnguarded), &type_.startUp(),
                              &Occurrence::entry) > 0;
  });
}

const Cells& Cells::of(const DurableClass& type) {
  return type.cached<Cells>("", [&] { return Cells(type); });
}

const std::vector<Change>& Cells::changesOf(const Place& cell) const {
  const auto [entry, isNew] = changes_.try_emplace({cell.owner, cell.key, cell.member});
  if (isNew)
    for (const Effect effect : cell.isOutside()
                                   ? std::vector{Effect::Remote}
                                   : std::vector{Effect::Write, Effect::Delete, Effect::Assign}) {
      type_.effort().spend(type_.steps(effect).size());
      for (const Step* step : type_.steps(effect))
        if (const std::optional<Change> change = changeBy(*step, cell))
          entry->second.push_back(*change);
    }
  return entry->second;
}

std::vector<const Step*> Cells::changersOf(const Place& cell) const {
  std::vector<const Step*> steps = cell.isStored()
                                       ? joined(type_.steps(Effect::Write), type_.steps(Effect::Delete))
                                       : type_.steps(cell.isOutside() ? Effect::Remote : Effect::Assign);
  std::erase_if(steps, [&](const Step* it) {
    return !it->place || it->has(Trait::Selects) || !it->place->sharesKeyWith(cell) ||
           it->place->isKnown() != cell.isKnown();
  });
  return steps;
}

bool Cells::isByEvent(const Step& step) const {
  const auto [entry, isNew] = runsInEvent_.try_emplace(step.owner);
  if (isNew)
    entry->second = std::ranges::any_of(type_.occurrences(step, anyStep),
                                        [](const Occurrence& it) { return it.entry->role != Role::StartUp; });
  return entry->second;
}

bool Cells::isQueue(const Place& cell) const {
  const auto has = [&](bool clears) {
    return std::ranges::any_of(changesOf(cell), [&](const Change& it) {
      return (it.kind == Change::Kind::Clear) == clears && isByEvent(*it.step) && !isBesideWipe(*it.step);
    });
  };
  return has(true) && has(false);
}

Cells::AtRest Cells::atRest(const Place& cell) const {
  const auto [entry, isNew] = atRest_.try_emplace({cell.owner, cell.key, cell.member});
  if (isNew)
    entry->second = findAtRest(cell);
  return entry->second;
}

Cells::AtRest Cells::findAtRest(const Place& cell) const {
  std::vector<Change> changes;
  for (const Change& change : changesOf(cell)) {
    if (!loads(change))
      changes.push_back(change);
    else
      for (const Place* source : change.value.origins.places())
        if (source->isStored())
          std::ranges::copy(changesOf(memberOf(*source, cell.member)), std::back_inserter(changes));
  }
  const auto clears = [](const Change& it) { return it.kind == Change::Kind::Clear; };
  std::erase_if(changes, [&](const Change& it) {
    return clears(it) && (!isByEvent(*it.step) || isBesideWipe(*it.step));
  });
  if (cell.key.empty() || std::ranges::all_of(changes, clears) || type_.isPartlyOutOfView())
    return AtRest::Unknown;
  // It is set only as the object is destroyed.
  if (std::ranges::all_of(changes, [](const Change& it) { return isBesideWipe(*it.step); }))
    return AtRest::Absent;

  // Either value of a flag may mean "stop". Data that comes and goes is work, and data that stays is set-up.
  const bool isData =
      cell.isUsed && std::ranges::none_of(changes, [](const Change& it) {
        return it.value.has(Kind::Boolean) || it.value.has(Kind::Test) || it.value.has(Kind::Number);
      });
  if (std::ranges::any_of(changes, clears))
    return isData ? AtRest::Absent : AtRest::Unknown;
  const auto leavesPresent = [&](const Change& it) {
    return it.value.truth() == true || it.kind == Change::Kind::Add || it.value.origins.mentions(cell) ||
           (isData && !it.value.origins.hasAny({Source::Stored, Source::Field, Source::Remote}) &&
            !mayBeEmpty(type_, it));
  };
  return std::ranges::all_of(changes, leavesPresent) ? AtRest::Present : AtRest::Unknown;
}

const Atom* Cells::onlyWordIn(const Place& cell) const {
  const Atom* word = nullptr;
  for (const Change& change : changesOf(cell)) {
    const Atom* given = change.value.constant();
    if (!cell.isStored() || !cell.isSingle() || change.step->has(Trait::OnRows) || !given ||
        !given->isExactString() || (word && word->text != given->text))
      return nullptr;
    word = given;
  }
  return word;
}

bool Cells::choosesRows(const Place& column) const {
  return std::ranges::any_of(
      std::array{Effect::Read, Effect::Write, Effect::Delete, Effect::Remote}, [&](Effect effect) {
        return std::ranges::any_of(type_.steps(effect), [&](const Step* step) {
          return std::ranges::any_of(step->filter, [&](const Place* it) { return it->overlaps(column); });
        });
      });
}

bool Cells::isUnsavedCount(const Place& cell) const {
  const auto increments = [](const Change& it) { return it.kind == Change::Kind::Increment; };
  const auto isSaved = [&](const Change& change) {
    const Search writesBack{{Effect::Write}, [&](const Step& it) { return it.place->sharesKeyWith(cell); }};
    return increments(change) &&
           (change.step->is(Effect::Write) ||
            std::ranges::any_of(type_.occurrences(*change.step, anyStep), [&](const Occurrence& way) {
              return reaches(stepsAfter(way.path), writesBack);
            }));
  };
  const std::vector<Change>& changes = changesOf(cell);
  return cell.isStored() && std::ranges::any_of(changes, increments) &&
         std::ranges::none_of(changes, isSaved) && !type_.isPartlyOutOfView();
}

bool Cells::outlastsWake(Origins origins) const {
  const Places places = origins.places();
  if (!places.empty() &&
      std::ranges::all_of(places,
                          [&](const Place* it) {
                            return isUnsavedCount(*it) ||
                                   (it->member.empty() && it->isStored() && places.size() > 1);
                          }) &&
      std::ranges::any_of(places, [&](const Place* it) { return isUnsavedCount(*it); }))
    return false;
  return type_.sourcesBehind(origins).hasAny({Source::Stored, Source::Unresolved}) ||
         std::ranges::any_of(places, [&](const Place* it) { return type_.isDurable(*it); });
}

} // namespace durable
