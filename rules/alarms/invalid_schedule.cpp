#include "checks/fixes/fixes.h"
#include "checks/report/rule.h"
#include "parsers/text.h"

namespace durable::rules {
namespace {

bool namesNoMethod(const DurableClass& type, const Step& arm) {
  const Framework* framework = type.type().framework;
  return arm.has(Trait::CallsMethod) && framework && !arm.name.empty() &&
         arm.name.find(wildcard) == std::string_view::npos && !framework->mayHave(arm.name) &&
         !type.mayHaveMethod(arm.name) && !type.reachesSyntaxError() && !type.type().definition->damaged;
}

std::string_view methodMeant(const DurableClass& type, std::string_view name) {
  std::vector<std::string_view> methods;
  for (const ClassValue* level = &type.type(); level && level->definition; level = level->base)
    for (const ir::Member& member : level->definition->members)
      if (member.function && !member.isStatic)
        methods.push_back(member.name);
  return closestSpelling(name, methods);
}

void checkInvalidSchedule(const DurableClass& type, Context& context) {
  for (const Step* arm : type.steps(Effect::Arm))
    if (namesNoMethod(type, *arm)) {
      const std::string_view meant = methodMeant(type, arm->name);
      context.report({
          .at = arm->at,
          .message = concat(ticked(type.name()), " has no method ", ticked(arm->name),
                            ", so this call throws and nothing is scheduled"),
          .label = "names a callback that does not exist",
          .help = meant.empty() ? "add the method, or name one that the class has"
                                : concat("did you mean ", ticked(meant), "?"),
          .evidence = Story().reaching(type.occurrence(*arm)),
          .severity = Severity::Error,
          .fixes = fixes::renameCallback(*arm, meant),
      });
    } else if (arm->has(Trait::EpochAsDelay)) {
      context.report({
          .at = arm->at,
          .message =
              "the scheduler takes a number as a delay in seconds, and this is a time since 1970, so the "
              "callback does not run for decades",
          .label = "a timestamp, where a delay is expected",
          .help = "pass a `Date`, or the number of seconds from now",
          .evidence = Story().reaching(type.occurrence(*arm)),
          .severity = Severity::Error,
          .fixes = fixes::passDate(*arm),
      });
    }
}

} // namespace

Rule invalidSchedule() {
  return {.name = "invalid-schedule",
          .summary = "A framework's scheduler is given a missing callback, or a timestamp as a delay.",
          .severity = Severity::Error,
          .checkClass = checkInvalidSchedule};
}

} // namespace durable::rules
