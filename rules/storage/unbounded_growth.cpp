#include "parsers/text.h"
#include "rules/storage/row_findings.h"

namespace durable::rules {
namespace {

void checkUnboundedGrowth(const DurableClass& type, Context& context) {
  if (type.steps(Effect::Arm).empty())
    return;
  for (const storage::Collection& collection : storage::collectionsOf(type)) {
    if (collection.growth != storage::Collection::Growth::Grows || type.isPartlyOutOfView())
      continue;
    const storage::Heat heat = storage::heatOf(type, collection.additions, {});
    // What is added for each piece of stored work does need traffic.
    const auto isPerItem = [](const Step* it) {
      return it->loop && it->loop->subject.origins.has(Source::Stored);
    };
    if (heat.cause != storage::Heat::Cause::AlarmChain || std::ranges::any_of(heat.way.path, isPerItem))
      continue;
    const std::string unit(collection.unit());
    context.report({
        .at = placeOfAddition(type, heat.way.step()),
        .message =
            concat(heat.describe(), ", this adds a ", unit, " to ", collection.describe(),
                   ", and nothing trims that, so the object's storage grows",
                   heat.period ? concat(" by ", formatAmount(prices::secondsPerDay * 1000 / *heat.period),
                                        " ", unit, "s a day")
                               : "",
                   " while the chain runs, with or without traffic"),
        .label = concat("adds a ", unit),
        .help = concat("delete old ", unit, "s in the same handler, by the start of a key or an index"),
        .evidence =
            Story().reaching(heat.way).at(heat.way.step(), concat("adds a ", unit, " under a new key")),
        .severity = Severity::Note,
    });
  }
}

} // namespace

Rule unboundedGrowth() {
  return {.name = "unbounded-growth",
          .summary = "An alarm chain adds to a table or key prefix that nothing trims.",
          .severity = Severity::Note,
          .checkClass = checkUnboundedGrowth};
}

} // namespace durable::rules
