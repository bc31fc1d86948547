#include "checks/storage/held_lists.h"
#include "checks/storage/scans.h"
#include "parsers/text.h"
#include "rules/storage/row_findings.h"

namespace durable::rules {
namespace {

void reportRewrite(const DurableClass& type, const storage::Heat& heat, Location at,
                   const storage::Collection& collection, Context& context) {
  if (!heat.isHot() || heat.cause == storage::Heat::Cause::Loop ||
      (heat.cause == storage::Heat::Cause::Message && heat.isAskedFor))
    return;
  context.report({
      .at = at,
      .message = concat(heat.describe(), ", this writes every item of ", collection.describe(),
                        " again, changed or not, so the rows written rise with every item kept",
                        doubtIn(collection.doubt)),
      .label = "writes them all",
      .help = "write only what has changed: the new item, or the rows that an indexed `WHERE` picks",
      .evidence = storyOfRows(heat, at, "writes each one", collection),
      .severity = collection.doubt.empty() ? Severity::Warning : Severity::Note,
      .cost = costOfRows(context, type, heat, 1, true),
  });
}

/// The loops on the path that make the write in every round.
std::vector<const Loop*> loopsAlwaysWriting(const Path& path) {
  std::vector<const Loop*> loops;
  for (size_t i = path.size(); i-- > 0;) {
    const Guard* test =
        path[i]->findGuard([](const Guard& it) { return it.branch && !it.branch->is(Effect::Loop); });
    for (const Loop* loop = path[i]->loop; loop; loop = loop->outer)
      if (!(test && test->branch->isIn(*loop)) && !loop->leavesEarly)
        loops.push_back(loop);
    if (test)
      break;
  }
  return loops;
}

/// Whether the loop goes through all that is at the place.
bool goesThrough(const Loop& loop, const Place& place) {
  const std::vector<Origins> all = storage::originsWithin(loop.subject);
  const auto isIt = [&](const Place* it) {
    return it->owner == place.owner && it->key == place.key && it->member == place.member;
  };
  return loop.form == Loop::Form::Each &&
         std::ranges::none_of(all, [](Origins it) { return it.has(Source::Cut); }) &&
         std::ranges::any_of(all, [&](Origins it) { return std::ranges::any_of(it.places(), isIt); });
}

/// The growing collection that the step reads all of, or null.
const storage::Collection* wholeReadBy(const DurableClass& type, const Step& read) {
  const storage::Model& model = storage::Model::of(type);
  for (const storage::Judged& statement :
       read.query ? model.statements() : std::span<const storage::Judged>())
    for (const storage::Scan& scan : std::ranges::count(statement.steps, &read) > 0
                                         ? storage::scansOf(model, statement)
                                         : std::vector<storage::Scan>())
      if (const storage::Collection* rows = storage::collectionOf(type, *scan.table);
          scan.purpose == storage::Scan::Purpose::Everything && !scan.isAggregate &&
          rows->growth == storage::Collection::Growth::Grows)
        return rows;
  return storage::collectionListedBy(type, read);
}

void checkLoopOfWrites(const DurableClass& type, const Step& write, const Occurrence& way, const Loop& loop,
                       Context& context) {
  const Step* const step = &write;
  for (const storage::HeldList& list : storage::heldListsOf(type))
    if (!list.place->isStored() && goesThrough(loop, *list.place) &&
        write.value.origins.mentions(*list.place))
      return reportRewrite(type, storage::heatOf(type, {&step, 1}, list.additions),
                           placeOfAddition(type, write),
                           {.name = list.name(), .isTable = true, .addedAt = list.additions[0]->at}, context);
  // Rows that are read, changed one by one and put back may all have changed, unless this run only added one.
  const Path read = findFirst(stepsBefore(way.path), {{Effect::Read}, [&](const Step& it) {
                                                        return !it.place->key.empty() &&
                                                               it.place->sharesKeyWith(*write.place) &&
                                                               goesThrough(loop, *it.place);
                                                      }});
  if (const storage::Collection* all = read.empty() ? nullptr : wholeReadBy(type, *read.back()))
    if (const storage::Heat heat = storage::heatOf(type, {&step, 1}, all->additions);
        heat.cause == storage::Heat::Cause::Adding)
      reportRewrite(type, heat, placeOfAddition(type, write), *all, context);
}

void checkWriteAmplification(const DurableClass& type, Context& context) {
  const storage::Model& model = storage::Model::of(type);
  for (const storage::Judged& statement : model.statements())
    if (const storage::Table* table = model.table(statement.table);
        table && statement.verb == sql::Verb::Update && statement.isInView() &&
        statement.verdict.isAccepted())
      if (const sql::Statement update = sql::parse(statement.text).at(0);
          !update.hasWhere && !update.hasLimit)
        if (const storage::Collection& rows = *storage::collectionOf(type, *table);
            rows.growth == storage::Collection::Growth::Grows)
          reportRewrite(type, storage::heatOf(type, statement.steps, rows.additions), statement.at, rows,
                        context);
  if (std::ranges::all_of(storage::heldListsOf(type),
                          [](const storage::HeldList& it) { return it.place->isStored(); }) &&
      std::ranges::none_of(storage::collectionsOf(type), [](const storage::Collection& it) {
        return it.growth == storage::Collection::Growth::Grows;
      }))
    return;
  for (const Step* write : type.steps(Effect::Write))
    if (const Occurrence way = write->value.origins.hasAny({Source::Field, Source::Stored}) || write->query
                                   ? type.occurrence(*write)
                                   : Occurrence())
      for (const Loop* loop : loopsAlwaysWriting(way.path))
        checkLoopOfWrites(type, *write, way, *loop, context);
}

} // namespace

Rule writeAmplification() {
  return {.name = "write-amplification",
          .summary = "A hot path writes every row of a growing collection again.",
          .checkClass = checkWriteAmplification};
}

} // namespace durable::rules
