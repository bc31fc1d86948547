#include "checks/facts/alarms.h"
#include "checks/facts/claims.h"
#include "checks/facts/paths.h"
#include "checks/facts/requests.h"
#include "checks/report/rule.h"
#include "parsers/text.h"

namespace durable::rules {
namespace {

/// As `sent_at` is: the present time, in a column of which queries ask only whether it is null.
bool isStamp(const DurableClass& type, const Place& column, const Value& time) {
  const auto holdsAgainstLimit = [&](const Step* read) {
    for (size_t i = 0; read->has(Trait::RowsPastLimit) && i < read->filter.size(); ++i)
      if (read->filter[i]->overlaps(column) &&
          (i + 1 == read->filter.size() || read->filter[i + 1]->member != "is"))
        return true;
    return false;
  };
  return time.least(Atom::Kind::Time) == 0.0 &&
         std::ranges::none_of(type.steps(Effect::Read), holdsAgainstLimit);
}

/// The column by which rows are chosen, if the statement gives it a constant or the present time.
std::optional<Place> columnMarkedBy(const DurableClass& type, const Step& write) {
  for (const auto& [name, value] :
       write.has(Trait::OnRows) && !write.filter.empty() ? partsWrittenBy(write) : std::vector<Slot>())
    if (const Place column = memberOf(*write.place, name);
        !name.empty() && value.constant() && (!value.has(Atom::Kind::Time) || isStamp(type, column, value)) &&
        // A status in a database that other code shares may be a claim that is recovered there.
        !(column.isOutside() && value.has(Atom::Kind::String)) && Cells::of(type).choosesRows(column))
      return column;
  return std::nullopt;
}

/// A statement takes rows out, or marks them so that no later run picks them.
bool takesRowsOut(const DurableClass& type, const Step& step) {
  const std::optional<Place> column = columnMarkedBy(type, step);
  // A mark that something else changes again is a claim.
  return column && std::ranges::none_of(Cells::of(type).changesOf(*column), [&](const Change& it) {
           return it.step->access() == Effect::Write && it.step->at != step.at &&
                  std::ranges::count(it.step->filter, column->member, &Place::member) > 0;
         });
}

bool isEmptyList(const Value& value) {
  const Atom* list = value.constant();
  return list && list->kind == Atom::Kind::Object && list->object->isEmpty();
}

/// The list is split by two filters: one part is stored, and the call works on the other.
bool keepsOtherPart(const Step& write, const Path& operation) {
  const auto partIn = [&](const Value& it) {
    const Atom* list = it.find(Atom::Kind::Object);
    return list && list->object->filtersWhole && isMadeFrom(it, *write.place) ? list->object : nullptr;
  };
  const Object* kept = partIn(write.value);
  const auto isOtherPart = [&](const Value& it) { return partIn(it) && partIn(it) != kept; };
  return kept && std::ranges::any_of(operation, [&](const Step* it) {
           return (it->loop && isOtherPart(it->loop->subject)) ||
                  std::ranges::any_of(it->arguments, isOtherPart);
         });
}

/// Whether the write leaves out, or marks as done, what the operation is given.
bool takesOut(const DurableClass& type, const Path& removal, const Path& operation) {
  const Step& step = *removal.back();
  const Step& call = *operation.back();
  const bool isSent = isGiven(call, *step.place);
  const auto worksOn = [&](const Place& list) {
    return isGiven(call, list) || (isSent && std::ranges::any_of(operation, [&](const Step* it) {
                                     return it->loop && isMadeFrom(it->loop->subject, list);
                                   }));
  };
  if (step.access() == Effect::Delete || step.has(Trait::OnRows))
    return isSent && (step.access() == Effect::Delete || takesRowsOut(type, step));
  const auto leavesOut = [&](const Mark& it) {
    const bool shortens = it.step->has(Trait::Mutates) && it.step->name.empty() && it.value.isNothing();
    const Term* term = it.value.term;
    const bool lacksHead =
        term && term->kind == Term::Kind::Arithmetic && term->text == "rest" && isMadeFrom(it.value, it.cell);
    if (shortens || lacksHead || isEmptyList(it.value) || it.step->has(Trait::Empties))
      return worksOn(it.cell);
    // A flag that is raised after other calls says how those went.
    return isSent && it.value.has(Atom::Kind::Boolean) && it.isFlag() && checkAgainst(it, removal) &&
           !reaches(stepsBefore(removal), {{Effect::Remote}});
  };
  // The record may have been changed before it is stored, also in a field.
  const auto isSaved = [&](const Step& it) {
    return it.place && (it.place->sharesKeyWith(*step.place) || isMadeFrom(step.value, *it.place)) &&
           leavesOut({&it, *it.place, it.value});
  };
  return std::ranges::any_of(marksBy(step), leavesOut) ||
         reaches(stepsBefore(removal), {{Effect::Assign}, isSaved}) ||
         (isSent && keepsOtherPart(step, operation));
}

/// Callers leave it there for an alarm to deal with, or add it to a batch that this removal takes whole.
bool holdsCallersWork(const DurableClass& type, const EntryPoint& taker, const Path& removal) {
  const Step& step = *removal.back();
  const auto drains = [&](const Step* it) { return it->loop && isMadeFrom(it->loop->subject, *step.place); };
  // Anyone may have put rows in another database, and those that a handler goes through are its work.
  if (step.place->isOutside())
    return taker.isWake() && !step.has(Trait::RowsPastLimit) && std::ranges::any_of(removal, drains);
  const bool takesAll = step.has(Trait::OnRows)
                            ? step.has(Trait::EveryRow)
                            : step.place->isSingle() || std::ranges::any_of(removal, drains);
  if (!taker.isWake())
    return takesAll && std::ranges::any_of(Cells::of(type).changersOf(*step.place),
                                           [](const Step* it) { return it->has(Trait::Appends); });
  return type.cached<bool>(concat("left for the alarm ", step.place->key), [&] {
    return std::ranges::any_of(Cells::of(type).changersOf(*step.place),
                               [&](const Step* it) { return armBeside(type, *it); });
  });
}

/// The removal that comes before the operation, if the operation carries out what was removed.
Path removalBefore(const DurableClass& type, const EntryPoint& entry, const Path& operation) {
  const Step& call = *operation.back();
  const std::vector<const Step*> before = stepsBefore(operation);
  const auto isSent = [&](const Step& it) {
    return it.place && !it.traits.hasAny({Trait::Unclear, Trait::Appends, Trait::Selects}) &&
           (isGiven(call, *it.place) ||
            std::ranges::any_of(it.value.origins.places(), [&](const Place* field) {
              return !field->isStored() && isGiven(call, *field);
            }));
  };
  for (const Path& inner : findAll(before, {{Effect::Delete, Effect::Write, Effect::Remote}, isSent})) {
    const Step& removal = *inner.back();
    const Place& cell = *removal.place;
    Path path = branchOff(operation, inner);
    const auto reads = [&](const Step& it) { return it.place && it.place->sharesKeyWith(cell); };
    const auto keeps = [&](const Step& it) {
      return (it.at != removal.at || it.place != removal.place) && it.access() == Effect::Write &&
             isMadeFrom(it.value, cell);
    };
    const auto comesBack = [&](const Step& it) {
      return it.is(Effect::Arm) ? it.has(Trait::Scheduled) && isGiven(it, cell)
                                : &it != &removal && !it.has(Trait::Selects) &&
                                      (reads(it) || (keeps(it) && followsFailure(type, it)));
    };
    // What is read after the removal is what is left, such as the rows that have not lapsed.
    const auto isReadAfter = [&](const Path& read) { return comesBefore(path, branchOff(operation, read)); };
    const auto carriesOut = [&](const Step& it) {
      return it.at != call.at && !reads(it) && isGiven(it, cell) &&
             repetitionOfCall(it) != Repetition::Harmless;
    };
    if (!reads(call) && holdsCallersWork(type, entry, path) && takesOut(type, path, operation) &&
        !reaches(stepsBefore(path), {{Effect::Remote}, carriesOut}) &&
        std::ranges::none_of(path, &Step::isInCatch) &&
        std::ranges::none_of(findAll(before, {{Effect::Read}, reads}), isReadAfter) &&
        !reaches(before, {{Effect::Write, Effect::Remote}, keeps}) &&
        !reaches(stepsAfter(operation),
                 {{Effect::Write, Effect::Delete, Effect::Arm, Effect::Remote}, comesBack}))
      return path;
  }
  return {};
}

void checkEarlyDequeue(const DurableClass& type, Context& context) {
  const auto isGivenStored = [](const Value& it) {
    return sourcesOf(it).hasAny({Source::Stored, Source::Remote});
  };
  const auto acts = [&](const Step& it) {
    return it.name != "delete" && !it.isInCatch() &&
           (isGivenStored(it.value) || std::ranges::any_of(it.arguments, isGivenStored));
  };
  std::set<Location> reported;
  for (const EntryPoint& entry : type.entries()) {
    if (!(entry.isWake() || entry.isAskedFor()) ||
        (!entry.isWake() && !entry.code->effects.hasAny(durableWrites)))
      continue;
    // A helper that many steps call is traced for each of them.
    std::set<std::pair<Location, Location>> judged;
    for (const Path& operation : findAll(stepsOf(*entry.code), {{Effect::Remote}, acts, isWaitedFor})) {
      const bool isNew = judged.emplace(operation.back()->at, type.siteOf(operation).at).second;
      const Path removal = isNew ? removalBefore(type, entry, operation) : Path();
      if (removal.empty() || !reported.insert(removal.back()->at).second)
        continue;
      const Step& step = *removal.back();
      const std::string_view verb =
          step.has(Trait::OnRows) && step.access() == Effect::Write ? "marked done" : "removed";
      context.report({
          .at = (step.access() == Effect::Delete ? type.siteOf(removal) : step).at,
          .message = concat("work in ", step.place->isKnown() ? ticked(step.place->describe()) : "storage",
                            " is ", verb, " before ", describeOperation(*operation.back()),
                            " carries it out, so a failure or a restart loses it"),
          .label = concat(verb, " before it is done"),
          .help = "do this after the call has succeeded, for only what was sent, and let a failure throw; "
                  "the call can then happen twice, so give it an idempotency key",
          .evidence = Story()
                          .reaching({&entry, removal})
                          .at(step, concat("the work is ", verb))
                          .at(*operation.back(), "if this fails, nothing puts it back"),
      });
    }
  }
}

} // namespace

Rule earlyDequeue() {
  return {.name = "early-dequeue",
          .summary = "Stored work is removed before the call that carries it out.",
          .checkClass = checkEarlyDequeue};
}

} // namespace durable::rules
