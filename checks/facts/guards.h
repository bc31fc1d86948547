#pragma once

#include "checks/facts/durable_class.h"

/// What a condition on the way to an alarm means for the loop that it is part of.
namespace durable {

/// Whether the condition may end a chain of wakes: it depends on remaining work, on attached sockets, on a
/// flag or a deadline, or on something unknown. A check for a pending alarm ends no chain, nor does one
/// for an object that is not yet set up or is destroyed.
bool mayEndChain(const DurableClass& type, const Guard& guard);
/// The step runs only after an operation has failed.
bool isFailureGuard(const Guard& guard);
/// Whether the condition orders something by size, other than a collection's length, and has these sources.
bool comparesAmount(const DurableClass& type, const Guard& guard, Sources sources);

} // namespace durable
