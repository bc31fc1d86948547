#include "checks/facts/alarm_misuse.h"

#include "checks/facts/alarms.h"

namespace durable {
namespace {

using Kind = Atom::Kind;

std::vector<const Step*> rawArms(const DurableClass& type) {
  std::vector<const Step*> arms = type.steps(Effect::Arm);
  std::erase_if(arms, [](const Step* arm) { return arm->has(Trait::Scheduled); });
  return arms;
}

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

} // namespace

std::vector<const Step*> unhandledArms(const DurableClass& type) {
  const Framework* framework = type.type().framework;
  const std::vector<const Step*> arms = rawArms(type);
  const bool mayHaveHandler =
      arms.empty() || type.type().opaque || (framework && framework->isLibrary()) || mayGainHandler(type);
  return mayHaveHandler ? std::vector<const Step*>() : arms;
}

bool isInThePast(const Step& arm) {
  // `setAlarm(1)` is a way to say "at once". The upper limit is the year 1973.
  constexpr double shortestDuration = 10;
  constexpr double longestDuration = 1e11;
  const Value& time = arm.value;
  const bool isAllInView =
      !time.open || time.has(Kind::EpochSeconds) || time.origins.sources == Sources{Source::Config};
  return !arm.has(Trait::Scheduled) && isAllInView && time.count > 0 &&
         std::ranges::all_of(time.atoms(), [&](const Atom& atom) {
           return atom.kind == Kind::EpochSeconds ||
                  (atom.kind == Kind::Number && atom.number >= shortestDuration &&
                   atom.number < longestDuration);
         });
}

const EntryPoint* displacingHandler(const DurableClass& type) {
  const Framework* framework = type.type().framework;
  const EntryPoint* handler = type.entry("alarm");
  if (!handler || !framework || !framework->isLibrary())
    return nullptr;
  // With no hook of its own to miss, the class loses nothing to a base that only starts up in its handler.
  const auto isDefined = [&](std::string_view hook) { return type.type().find(hook).member != nullptr; };
  if (!framework->ownsAlarm && std::ranges::none_of(framework->startUpHooks, isDefined) &&
      std::ranges::none_of(framework->alarmHooks, isDefined))
    return nullptr;
  const Search callsBase{{Effect::Inherit, Effect::Escape},
                         [](const Step& step) { return step.name == "alarm" || step.has(Trait::Unclear); },
                         anyStep};
  return findFirst(stepsOf(*handler->code), callsBase).empty() ? handler : nullptr;
}

EntryPoint deepestOverride(const EntryPoint& handler) {
  const auto callsBase = [](const Step& step) { return step.has(Trait::ToBase) && step.name == "alarm"; };
  const std::vector<Path> calls = findAll(stepsOf(*handler.code), {{Effect::Call}, callsBase, callsBase});
  const Activation* base = calls.empty() ? nullptr : calls.back().back()->callee;
  return base ? EntryPoint{handler.role, handler.name, base, base->location()} : handler;
}

std::vector<const Step*> displacingArms(const DurableClass& type) {
  const Framework* framework = type.type().framework;
  return framework && framework->ownsAlarm ? rawArms(type) : std::vector<const Step*>();
}

std::vector<Occurrence> orphaningWipes(const DurableClass& type) {
  std::vector<Occurrence> found;
  if (type.steps(Effect::Arm).empty() || wipeDeletesAlarm(type))
    return found;
  const auto deletesAlarm = [](const Step& step) {
    return !step.is(Effect::Disarm) || !step.has(Trait::Scheduled);
  };
  for (const Step* wipe : type.steps(Effect::Wipe))
    for (Occurrence& way : wipe->name == "deleteAll" ? type.occurrences(*wipe) : std::vector<Occurrence>()) {
      const bool isHandled =
          way.entry->isWake() || way.entry->role == Role::Handler ||
          (way.entry->role == Role::Rpc && way.entry->alsoCalledInside) ||
          !findFirst(stepsBefore(way.path), {{Effect::Disarm}, deletesAlarm}).empty() ||
          !findFirst(stepsAfter(way.path), {{Effect::Disarm, Effect::Arm}, deletesAlarm}).empty();
      if (!isHandled) {
        found.push_back(std::move(way));
        break;
      }
    }
  return found;
}

} // namespace durable
