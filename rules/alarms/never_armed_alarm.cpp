#include "checks/facts/alarms.h"
#include "checks/project/callers.h"
#include "checks/report/rule.h"
#include "parsers/text.h"

namespace durable::rules {
namespace {

constexpr Effects realWork = durableWrites | Effects{Effect::Remote, Effect::Send};

/// Beside Workers that host other classes, one that none hosts is a base for subclasses.
bool mayBeArmedOutOfView(const DurableClass& type, const Project& project) {
  const Framework* framework = type.type().framework;
  return type.isPartlyOutOfView() || !type.gaps().empty() || (framework && framework->ownsAlarm) ||
         !type.steps(Effect::RelayedArm).empty() || type.type().definition->isDecorated ||
         (type.hostings.empty() && (type.type().definition->isAbstract || !project.workers().empty()));
}

/// A public helper of the handler's sets the first alarm only if something outside calls it.
bool setsFirstAlarm(const DurableClass& type, const Step& arm, const Context& context) {
  return std::ranges::any_of(type.occurrences(arm, anyStep), [&](const Occurrence& way) {
    const EntryPoint& entry = *way.entry;
    return entry.role != Role::Alarm && (entry.role != Role::Rpc || !entry.alsoCalledInside ||
                                         mayBeCalled(context.project(), type, entry));
  });
}

/// A caller's event runs the very code of all that the handler does, so that is only a fallback.
bool isDoneOnRequest(const DurableClass& type, const EntryPoint& handler) {
  const auto isByCaller = [](const Occurrence& it) { return it.entry->isAskedFor(); };
  const auto isShared = [&](const Step* deed) {
    return std::ranges::any_of(type.steps(deed->effect), [&](const Step* it) {
      return it->at == deed->at && it->place == deed->place &&
             std::ranges::any_of(type.occurrences(*it), isByCaller);
    });
  };
  const std::vector<Path> deeds =
      findAll(stepsOf(*handler.code),
              {realWork | stateChanges | Effects{Effect::Read}, std::not_fn(&Step::keepsPromise)});
  return std::ranges::all_of(deeds, [&](const Path& it) { return isShared(it.back()); });
}

void checkNeverArmedAlarm(const DurableClass& type, Context& context) {
  const std::vector<const Step*>& arms = type.steps(Effect::Arm);
  for (const EntryPoint& handler : type.entries()) {
    const Path work = handler.role == Role::Alarm && !handler.alsoCalledInside &&
                              !mayBeArmedOutOfView(type, context.project())
                          ? findFirst(stepsOf(*handler.code), {realWork})
                          : Path();
    if (work.empty() ||
        std::ranges::any_of(arms, [&](const Step* it) { return setsFirstAlarm(type, *it, context); }))
      continue;
    const bool isFallback = isDoneOnRequest(type, handler);
    Story story;
    story.through(work).at(*work.back(), isFallback ? "only requests do this work" : "this work never runs");
    if (!arms.empty())
      story.at(*arms[0], "only the handler itself sets it");
    Finding finding{
        .at = handler.at,
        .message = concat("nothing sets the ", arms.empty() ? "" : "first ", "alarm of ", ticked(type.name()),
                          ", so ", describe(handler), " never runs"),
        .label = "never called",
        .help =
            "call `setAlarm` where the work arrives, if no earlier alarm is pending; or delete the handler",
        .evidence = story,
        .severity = isFallback ? Severity::Note : Severity::Warning,
    };
    for (const ReArm& reArm : reArmsOf(type, handler))
      finding.overrule("endless-alarm", reArm.path);
    context.report(std::move(finding));
  }
}

} // namespace

Rule neverArmedAlarm() {
  return {.name = "never-armed-alarm",
          .summary = "An alarm handler has work to do, and nothing sets the first alarm.",
          .checkClass = checkNeverArmedAlarm};
}

} // namespace durable::rules
