#include "checks/storage/cursors.h"
#include "checks/storage/scans.h"
#include "parsers/text.h"
#include "rules/storage/row_findings.h"

namespace durable::rules {
namespace {

/// The functions that have a warning for a collection. Their later reads of it add nothing.
using Warned = std::set<std::pair<const ir::Function*, const storage::Collection*>>;

void reportWholeRead(const DurableClass& type, const storage::Collection& collection, storage::Steps steps,
                     Location at, bool isTotal, Warned& warned, Context& context) {
  const storage::Heat heat = storage::heatOf(type, steps, collection.additions);
  if (!heat.way ||
      (heat.way.step().query &&
       storage::useOfCursor(heat.way.path).kind == storage::CursorUse::Kind::Partial && !isTotal))
    return;
  // A message that asks for everything is a request like any other.
  const bool isHot = heat.isHot() && !(heat.cause == storage::Heat::Cause::Message && heat.isAskedFor);
  const std::string doubt = collection.doubtFor(heat);
  if (!isHot && !doubt.empty())
    return;
  const auto site = std::ranges::find(heat.way.path, at, &Step::at);
  if (isHot && doubt.empty() && site != heat.way.path.end() &&
      !warned.emplace((*site)->owner->function, &collection).second)
    return;
  Finding finding{
      .at = at,
      .message = concat(heat.describe(), ", this ", isTotal ? "goes through" : "loads", " all of ",
                        collection.describe(), ", which nothing trims, so the rows billed",
                        isTotal ? "" : " and the memory used", " rise with every ", collection.unit(),
                        " kept", doubtIn(doubt)),
      .label = concat("reads every ", collection.unit()),
      .help = isTotal ? "keep a running total in a row of its own, and update it with each write"
              : collection.isTable
                  ? "read only what is needed, with `LIMIT` in the order of an index, or delete old rows"
                  : "give `list` a `limit`, with `reverse` or `startAfter`, or delete old keys",
      .evidence = storyOfRows(heat, at, "reads it all", collection),
      .severity = isHot && doubt.empty() ? Severity::Warning : Severity::Note,
      .cost = costOfRows(context, type, heat, 1),
  };
  overruleGrowth(finding, type, collection);
  context.report(std::move(finding));
}

void checkUnboundedRead(const DurableClass& type, Context& context) {
  const storage::Model& model = storage::Model::of(type);
  Warned warned;
  for (const storage::Judged& statement : model.statements())
    for (const storage::Scan& scan :
         statement.verb == sql::Verb::Select || statement.verb == sql::Verb::Insert
             ? storage::scansOf(model, statement)
             : std::vector<storage::Scan>())
      if (const storage::Collection& rows = *storage::collectionOf(type, *scan.table);
          scan.purpose == storage::Scan::Purpose::Everything &&
          rows.growth == storage::Collection::Growth::Grows)
        reportWholeRead(type, rows, statement.steps, statement.at, scan.isAggregate, warned, context);
  for (const Step* read : type.steps(Effect::Read))
    if (const storage::Collection* keys = storage::collectionListedBy(type, *read))
      reportWholeRead(type, *keys, {&read, 1}, placeOfAccess(type, type.occurrence(*read).path), false,
                      warned, context);
}

} // namespace

Rule unboundedRead() {
  return {.name = "unbounded-read",
          .summary = "A hot path loads or counts all of a growing table or key prefix.",
          .checkClass = checkUnboundedRead};
}

} // namespace durable::rules
