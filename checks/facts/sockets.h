#pragma once

#include "checks/facts/durable_class.h"

namespace durable {

/// A socket that is given to `acceptWebSocket` sends its events to the object's methods, so this
/// `addEventListener` has no effect.
bool isDeadListener(const DurableClass& type, const Step& call);
std::vector<const Step*> deadListeners(const DurableClass& type);

/// The socket is accepted only in order to close it with a reason.
bool isClosedAtOnce(const Step& accept);

} // namespace durable
