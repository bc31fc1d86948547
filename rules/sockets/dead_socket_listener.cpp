#include "checks/facts/sockets.h"
#include "checks/report/rule.h"
#include "parsers/text.h"

namespace durable::rules {
namespace {

std::string_view handlerFor(std::string_view event) {
  return event == "message" ? "webSocketMessage" : event == "close" ? "webSocketClose" : "webSocketError";
}

/// The class's own method for the event does all that the listener would.
bool isRepeatedByHandler(const DurableClass& type, const Step& listener) {
  const EntryPoint* handler = type.entry(handlerFor(listener.argument(0).string()));
  const Effects deeds = stateChanges | waits | Effects{Effect::Arm, Effect::ClearTimer, Effect::Send};
  return handler && std::ranges::all_of(findAll(stepsOf(*listener.callee), {deeds}), [&](const Path& deed) {
           const auto isAlike = [&](const Step& it) {
             return it.at == deed.back()->at || (it.place == deed.back()->place && deed.size() == 1);
           };
           return reaches(stepsOf(*handler->code), {{deed.back()->effect}, isAlike});
         });
}

/// The listeners that one function adds have one cure, so they are one finding.
void checkDeadSocketListener(const DurableClass& type, Context& context) {
  std::map<Location, Finding> byFunction;
  std::vector<const Step*> listeners = deadListeners(type);
  const auto repeated = std::stable_partition(
      listeners.begin(), listeners.end(), [&](const Step* it) { return !isRepeatedByHandler(type, *it); });
  for (const Step* listener : listeners) {
    const std::string_view event = listener->argument(0).string();
    const auto [entry, isFirst] = byFunction.try_emplace(listener->owner->location());
    Finding& finding = entry->second;
    if (isFirst)
      finding = {
          .at = listener->at,
          .message = concat("this ", ticked(event),
                            " listener never fires, because a socket that is given to "
                            "`acceptWebSocket` sends its events to the methods of ",
                            ticked(type.name())),
          .label = "never called",
          .help = concat("move its code to ", ticked(handlerFor(event)),
                         ", and keep what it needs in `serializeAttachment`"),
          .evidence =
              Story().at(*type.steps(Effect::AcceptHibernatable)[0], "accepts the socket for hibernation"),
          .severity = std::count(repeated, listeners.end(), listener) > 0 ? Severity::Note : Severity::Error,
      };
    else if (finding.at != listener->at &&
             std::ranges::count(finding.evidence, listener->at, &Evidence::at) == 0)
      finding.evidence.push_back(
          {listener->at, concat("nor does this one, which belongs in ", ticked(handlerFor(event)))});

    for (const Path& write :
         findAll(std::array{listener}, {{Effect::Assign}, [](const Step& it) { return it.place; }, anyStep}))
      finding.overrule("state-lost-on-wake", type.readsOf(*write.back()->place));
  }
  for (auto& [function, finding] : byFunction)
    context.report(std::move(finding));
}

} // namespace

Rule deadSocketListener() {
  return {.name = "dead-socket-listener",
          .summary = "A listener is added to a hibernatable socket, and never fires.",
          .severity = Severity::Error,
          .checkClass = checkDeadSocketListener};
}

} // namespace durable::rules
