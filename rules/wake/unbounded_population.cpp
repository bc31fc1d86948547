#include "checks/project/population.h"
#include "checks/report/rule.h"
#include "parsers/text.h"

namespace durable::rules {
namespace {

void checkUnboundedPopulation(const DurableClass& type, Context& context) {
  if (type.hostings.empty() || type.steps(Effect::Write).empty() || type.steps(Effect::Arm).empty() ||
      !type.steps(Effect::Wipe).empty() || type.isPartlyOutOfView())
    return;
  if (const Location id = unboundedIdOf(context.project(), type))
    context.report({
        .at = id,
        .message = concat("each call makes a new ", ticked(type.name()),
                          " that writes storage and sets alarms, and nothing ever deletes its data"),
        .label = "a new object every time",
        .help = "call `storage.deleteAll()` when the object's work is done or has expired",
        .evidence = Story()
                        .at(*type.steps(Effect::Write)[0], "writes storage")
                        .at(*type.steps(Effect::Arm)[0], "sets an alarm"),
    });
}

} // namespace

Rule unboundedPopulation() {
  return {.name = "unbounded-population",
          .summary = "Objects are made without limit, and their data is never deleted.",
          .severity = Severity::Note,
          .checkClass = checkUnboundedPopulation};
}

} // namespace durable::rules
