#include "checks/facts/alarms.h"
#include "checks/report/rule.h"
#include "parsers/text.h"

namespace durable::rules {
namespace {

bool usesPrototypes(const ir::Module& module) {
  bool found = false;
  ir::walk(module.body,
           [&](const ir::Node& node) { found |= node.kind == ir::Kind::Member && node.text == "prototype"; });
  return found;
}

/// A handler may be put on the object or its prototype at run time, or left to a subclass.
bool mayGainHandler(const DurableClass& type) {
  for (const ClassValue* level = &type.type(); level && level->definition; level = level->base) {
    const ir::Module& module = *level->scope->module;
    if (module.assignedProperties.contains("alarm") || usesPrototypes(module) ||
        std::ranges::count(level->definition->fieldWrites, "alarm", &ir::FieldWrite::field) > 0)
      return true;
  }
  const ir::Class& definition = *type.type().definition;
  return type.type().find("alarm").member || type.selfEscapes() || definition.isDecorated ||
         (type.hostings.empty() && definition.isAbstract);
}

/// The arms of a class that certainly has no handler.
std::vector<const Step*> unhandledArms(const DurableClass& type) {
  const Framework* framework = type.type().framework;
  const std::vector<const Step*> arms = rawArms(type);
  const bool mayHaveHandler =
      arms.empty() || type.type().opaque || (framework && framework->isLibrary()) || mayGainHandler(type);
  return mayHaveHandler ? std::vector<const Step*>() : arms;
}

void checkAlarmWithoutHandler(const DurableClass& type, Context& context) {
  for (const Step* arm : unhandledArms(type)) {
    const Occurrence way = type.occurrence(*arm);
    Story story;
    story.at(type.location(), "neither this class nor a base has `alarm`");
    if (const EntryPoint* misnamed = type.entry("onAlarm"))
      story.at(misnamed->at, "only a framework's base class calls `onAlarm`");
    context.report({
        .at = arm->at,
        .message =
            concat(ticked(type.name()), " sets an alarm but has no `alarm` method, so ",
                   way.entry->role == Role::StartUp ? "the alarm fails when it fires" : "this call throws",
                   " and the work never runs"),
        .label = "nothing handles this alarm",
        .help = "add an `async alarm()` method to the class",
        .evidence = story.reaching(way),
        .severity = Severity::Error,
    });
  }
}

} // namespace

Rule alarmWithoutHandler() {
  return {.name = "alarm-without-handler",
          .summary = "A class sets an alarm and has no handler.",
          .severity = Severity::Error,
          .checkClass = checkAlarmWithoutHandler};
}

} // namespace durable::rules
