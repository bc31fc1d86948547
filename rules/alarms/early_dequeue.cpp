#include "checks/facts/alarms.h"
#include "checks/facts/paths.h"
#include "checks/facts/requests.h"
#include "checks/report/rule.h"
#include "parsers/text.h"

namespace durable::rules {
namespace {

/// The column by which rows are chosen, if the statement gives it a constant.
std::optional<Place> columnMarkedBy(const DurableClass& type, const Step& write) {
  for (const auto& [name, value] :
       write.has(Trait::OnRows) && !write.filter.empty() ? partsWrittenBy(write) : std::vector<Slot>())
    if (const Place column = memberOf(*write.place, name);
        !name.empty() && value.constant() && !value.has(Atom::Kind::Time) &&
        // A status in a database that other code shares may be a claim that is recovered there.
        !(column.isOutside() && value.has(Atom::Kind::String)) && Cells::of(type).choosesRows(column))
      return column;
  return std::nullopt;
}

/// It takes items out of storage, or marks them so that no later run picks them.
bool takesOut(const DurableClass& type, const Path& path) {
  const Step& step = *path.back();
  if (step.access() == Effect::Delete)
    return true;
  if (const std::optional<Place> column = columnMarkedBy(type, step))
    // A mark that something else changes again is a claim.
    return std::ranges::none_of(Cells::of(type).changesOf(*column), [&](const Change& it) {
      return it.step->access() == Effect::Write && it.step->at != step.at && !it.step->filter.empty() &&
             std::ranges::any_of(it.step->filter,
                                 [&](const Place* by) { return by->member == column->member; });
    });
  const auto shortens = [&](const Step& it) {
    return it.has(Trait::Mutates) && it.place && it.place->sharesKeyWith(*step.place) && it.name.empty() &&
           it.value.isNothing();
  };
  const Atom* list = step.value.constant();
  return !step.has(Trait::OnRows) && ((list && list->kind == Atom::Kind::Object && list->object->isEmpty()) ||
                                      reaches(stepsBefore(path), {{Effect::Assign}, shortens}));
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
           isGiven(call, *it.place);
  };
  for (const Path& inner : findAll(before, {{Effect::Delete, Effect::Write, Effect::Remote}, isSent})) {
    const Step& removal = *inner.back();
    const Place& cell = *removal.place;
    Path path = branchOff(operation, inner);
    const auto reads = [&](const Step& it) { return it.place && it.place->sharesKeyWith(cell); };
    const auto keeps = [&](const Step& it) {
      return it.at != removal.at && it.access() == Effect::Write && isMadeFrom(it.value, cell);
    };
    const auto comesBack = [&](const Step& it) {
      return it.is(Effect::Arm) ? it.has(Trait::Scheduled) && isGiven(it, cell)
                                : it.at != removal.at && !it.has(Trait::Selects) &&
                                      (reads(it) || (keeps(it) && followsFailure(type, it)));
    };
    // What is read after the removal is what is left, such as the rows that have not lapsed.
    const auto isReadAfter = [&](const Path& read) { return comesBefore(path, branchOff(operation, read)); };
    const auto carriesOut = [&](const Step& it) {
      return it.at != call.at && !reads(it) && isGiven(it, cell) &&
             repetitionOfCall(it) != Repetition::Harmless;
    };
    if (!reads(call) && holdsCallersWork(type, entry, path) && takesOut(type, path) &&
        !reaches(stepsBefore(path), {{Effect::Remote}, carriesOut}) && !removal.isInCatch() &&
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
