#include "checks/facts/sockets.h"

#include "parsers/text.h"

namespace durable {

bool isDeadListener(const DurableClass& type, const Step& call) {
  const Origins socket = call.value.origins;
  if (call.timing != Timing::Handler || call.name != "addEventListener" || call.value.count > 0 ||
      !isOneOf(call.argument(0).string(), {"message", "close", "error"}) ||
      socket.hasAny({Source::Remote, Source::Unresolved}) ||
      (socket.has(Source::Field) && !socket.has(Source::Stream)))
    return false;
  if (socket.has(Source::Sockets))
    return socket.has(Source::Socket);
  const auto isAcceptedToHibernate = [](const Occurrence& way) {
    const std::vector<const Step*> around = stepsAround(way.path);
    const auto isInUse = [](const Step& it) { return !isClosedAtOnce(it); };
    return reaches(around, {{Effect::AcceptHibernatable}}) &&
           !reaches(around, {{Effect::AcceptSocket}, isInUse});
  };
  const std::vector<Occurrence> ways =
      socket.has(Source::Stream) ? type.waysTo(call) : std::vector<Occurrence>();
  return !ways.empty() && std::ranges::all_of(ways, isAcceptedToHibernate);
}

std::vector<const Step*> deadListeners(const DurableClass& type) {
  std::vector<const Step*> calls =
      type.steps(Effect::AcceptHibernatable).empty() ? Path() : type.steps(Effect::Call);
  std::erase_if(calls, [&](const Step* it) { return !isDeadListener(type, *it); });
  return calls;
}

bool isClosedAtOnce(const Step& accept) {
  const std::vector<const Step*> after = stepsAfter(accept);
  return reaches(after, {{Effect::Send}, [](const Step& it) { return it.name == "close"; }}) &&
         !reaches(after,
                  {{Effect::Call}, [](const Step& it) { return it.timing == Timing::Handler; }, anyStep});
}

} // namespace durable
