#include "checks/facts/races/write_shapes.h"

#include "parsers/text.h"

namespace durable {
namespace {

using Kind = Atom::Kind;

constexpr Sources growthMarks{Source::Incremented, Source::Adjusted, Source::Extended};

} // namespace

bool buildsOn(const Value& value, const Place& cell) {
  const Sources sources = sourcesOf(value);
  const Atom* list = value.count == 1 && !value.open ? value.first : nullptr;
  const bool isNewList = list && list->kind == Kind::Object && list->object->length;
  return !isNewList && sources.hasAny(growthMarks) && !sources.has(Source::InPlace) &&
         !value.has(Kind::Time) && isMadeFrom(value, cell);
}

std::vector<Place> totalsOf(const Step& write) {
  std::vector<Place> totals;
  for (const auto& [name, value] : partsWrittenBy(write))
    if (const Place part = memberOf(*write.place, name); buildsOn(value, part))
      totals.push_back(part);
  return totals;
}

std::vector<Place> membersWrittenBack(const Step& write) {
  std::vector<Place> members;
  for (const auto& [name, value] : partsWrittenBy(write))
    if (const Place member = memberOf(*write.place, name); !name.empty() && isMadeFrom(value, member))
      members.push_back(member);
  return members;
}

std::vector<Place> columnsWrittenBack(const Step& write) {
  std::vector<Place> columns = totalsOf(write);
  const std::vector<Slot> parts = partsWrittenBy(write);
  for (const auto& [name, value] : std::span(parts).subspan(write.filter.empty() && !parts.empty() ? 1 : 0)) {
    const Place column = memberOf(*write.place, name);

    if (!write.has(Trait::Appends) && !name.empty() && isMadeFrom(value, column) &&
        !value.origins.has(Source::InPlace) && value.origins.names(column) &&
        (!write.filter.empty() || writesFixedRow(write)) && parts.size() <= 2)
      columns.push_back(column);
  }
  return columns;
}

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

bool rewrites(const Step& write) {
  if (write.has(Trait::OnRows))
    return !columnsWrittenBack(write).empty() && !testsWhatItSets(write);
  return !write.has(Trait::Mutates) && !write.is(Effect::Delete) &&
         (write.is(Effect::Write) ? isMadeFrom(write.value, *write.place) : !totalsOf(write).empty());
}

bool startsAfresh(const Step& write) {
  const Atom* record = write.value.count == 1 ? write.value.find(Kind::Object) : nullptr;
  const auto isEmptyList = [](const Slot& it) {
    return it.value.count == 1 && it.value.has(Kind::Object) && it.value.first->object->isEmpty();
  };
  return record && !record->object->elements.origins.names(wholeOf(*write.place)) &&
         totalsOf(write).empty() && std::ranges::any_of(record->object->slots, isEmptyList);
}

bool empties(const Step& write) {
  const std::optional<Change> change = changeBy(write, *write.place);
  if (!change || change->kind != Change::Kind::Clear || !write.place->member.empty() ||
      (!write.has(Trait::Mutates) && write.value.count > 1 && isMadeFrom(write.value, *write.place)))
    return false;
  if (write.traits.hasAny({Trait::OnRows, Trait::Mutates}))
    return write.has(Trait::EveryRow);
  return write.place->isSingle() &&
         (write.is(Effect::Delete) || write.has(Trait::Empties) || write.value.has(Kind::Object) ||
          (write.value.constant() && write.value.least() == 0.0));
}

} // namespace durable
