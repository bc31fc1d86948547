#include "checks/facts/purposes.h"
#include "checks/fixes/fixes.h"
#include "checks/report/rule.h"
#include "parsers/text.h"

namespace durable::rules {
namespace {

/// The class's own `alarm`, if it keeps its framework's handler from running.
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
  return !reaches(stepsOf(*handler->code), callsBase) ? handler : nullptr;
}

/// If the handler calls a base of the application's own, that one is at fault.
EntryPoint deepestOverride(const EntryPoint& handler) {
  const auto callsBase = [](const Step& step) { return step.has(Trait::ToBase) && step.name == "alarm"; };
  const std::vector<Path> calls = findAll(stepsOf(*handler.code), {{Effect::Call}, callsBase, callsBase});
  const Activation* base = calls.empty() ? nullptr : calls.back().back()->callee;
  return base ? EntryPoint{handler.role, handler.name, base, base->location()} : handler;
}

void checkOverriddenAlarm(const DurableClass& type, Context& context) {
  const Framework* framework = type.type().framework;
  if (const EntryPoint* handler = displacingHandler(type)) {
    const EntryPoint culprit = deepestOverride(*handler);
    context.report({
        .at = culprit.at,
        .message = concat("this replaces the alarm handler of ", ticked(framework->name), ", so ",
                          framework->ownsAlarm ? "its schedules and its own upkeep never run"
                                               : "an alarm wakes the object without running `onStart`"),
        .label = "never calls `super.alarm()`",
        .help = framework->ownsAlarm ? "call `await super.alarm()`, or move the work to a callback given to "
                                       "the base class's `schedule`"
                                     : "rename it to `onAlarm`, or call `await super.alarm()` first",
        .evidence = Story().at(type.location(), concat("inherits from ", ticked(framework->name))),
        .fixes = fixes::callBaseAlarm(type, culprit),
    });
    return;
  }
  // Moving the class's own alarm to the scheduler cures every place that sets it.
  std::vector<const Step*> arms = displacingArms(type);
  // An override that lets the base class set its alarm, and then only moves it earlier, works with it.
  std::erase_if(arms, [&](const Step* arm) {
    return std::ranges::all_of(type.occurrences(*arm, anyStep), [](const Occurrence& way) {
      return way.entry->name == "alarm" && careOn(way.path) == Purpose::Care::KeepsEarlier &&
             reaches(stepsBefore(way.path), {{Effect::Inherit}});
    });
  });
  if (arms.empty())
    return;
  const Step& first =
      **std::ranges::min_element(arms, [](const Step* a, const Step* b) { return a->at < b->at; });
  Story story;
  story.at(type.location(), concat("inherits from ", ticked(framework->name)))
      .reaching(type.occurrence(first));
  std::set<Location> others{first.at};
  for (const Step* arm : arms)
    if (others.insert(arm->at).second)
      story.at(*arm, "so does this");
  context.report({
      .at = first.at,
      .message = concat(ticked(type.name()), " has only one alarm and ", ticked(framework->name),
                        " owns it, so this alarm and the base class's overwrite each other"),
      .label = "bypasses the base class's scheduler",
      .help = "give the time and a callback's name to the base class's `schedule`",
      .evidence = story,
  });
}

} // namespace

Rule overriddenAlarm() {
  return {.name = "overridden-alarm",
          .summary = "A subclass replaces the alarm that its framework relies on.",
          .checkClass = checkOverriddenAlarm};
}

} // namespace durable::rules
