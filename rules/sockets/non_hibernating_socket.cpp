#include "checks/facts/alarms.h"
#include "checks/facts/sockets.h"
#include "checks/facts/timers.h"
#include "checks/report/costs.h"
#include "checks/report/rule.h"
#include "parsers/text.h"

namespace durable::rules {
namespace {

/// It holds a connection or a container of its own, or runs a loop, so hibernation would save nothing.
bool staysAwakeAnyway(const DurableClass& type) {
  constexpr double hibernationMs = prices::hibernationSeconds * 1000;
  const auto ticks = [&](const Step* timer) {
    return (timer->is(Effect::Interval) || !renewalOf(*timer).empty()) &&
           timer->value.least().value_or(0) < hibernationMs;
  };
  const auto wakesOften = [&](const EntryPoint& handler) {
    return handler.isWake() && std::ranges::any_of(reArmsOf(type, handler), [&](const ReArm& it) {
             return !it.failure && delayOf(type, it.step()).longest.value_or(hibernationMs) < hibernationMs;
           });
  };
  const Framework* framework = type.type().framework;
  return !type.steps(Effect::OpenSocket).empty() ||
         (framework && framework->provides("containerFetch", type.type().version)) ||
         std::ranges::count(type.steps(Effect::Remote), "container", &Step::target) > 0 ||
         std::ranges::any_of(joined(type.steps(Effect::Interval), type.steps(Effect::Timeout)), ticks) ||
         std::ranges::any_of(type.entries(), wakesOften);
}

void checkNonHibernatingSocket(const DurableClass& type, Context& context) {
  const std::vector<const Step*>& accepts = type.steps(Effect::AcceptSocket);
  const auto accept = std::ranges::find_if(accepts, [](const Step* it) { return !isClosedAtOnce(*it); });
  const Framework* framework = type.type().framework;
  const bool isOnDefault = framework && framework->hibernation == Hibernation::IfTurnedOn &&
                           !type.type().find("options", true).member &&
                           (type.entry("onMessage") || type.entry("onConnect"));
  if ((accept == accepts.end() && !isOnDefault) || type.hibernatesSockets() || staysAwakeAnyway(type))
    return;
  Finding finding{
      .at = type.location(),
      .message =
          concat(ticked(type.name()), " is billed for as long as a socket is open, however quiet it is"),
      .label = "hibernation is off by default",
      .help =
          "set `static options = { hibernate: true }`, and keep what a connection needs in its `setState`",
      .severity = Severity::Note,
      .cost = costFor(context.project(), type, Cost::resident()),
  };
  finding.cost->assumptions.insert(finding.cost->assumptions.begin(), "a socket is always open");
  if (accept != accepts.end()) {
    finding.at = (*accept)->at;
    finding.label = "this socket keeps the object in memory";
    finding.help = "accept it with `ctx.acceptWebSocket`, handle it in `webSocketMessage` and "
                   "`webSocketClose`, and keep "
                   "what it needs in `serializeAttachment`";
    finding.evidence = Story().reaching(type.occurrence(**accept));
  }
  context.report(std::move(finding));
}

} // namespace

Rule nonHibernatingSocket() {
  return {.name = "non-hibernating-socket",
          .summary = "A socket is accepted without hibernation, which keeps the object billed.",
          .severity = Severity::Note,
          .checkClass = checkNonHibernatingSocket};
}

} // namespace durable::rules
