#pragma once

#include "checks/facts/recovery.h"

/// The HTTP requests that a job sends.
namespace durable {

/// The job's awaited `fetch` calls that certainly have no signal.
std::vector<Path> unboundedRequests(const Detachment& job);
/// What sending a remote operation twice does.
enum class Repetition : uint8_t { Harmless, Unsafe, Unknown };
Repetition repetitionOf(const Step& operation);
/// The same for any remote call whose repeats are separate calls, whatever their address.
Repetition repetitionOfCall(const Step& operation);
/// Whether the call is passed something that was read from the cell.
bool isGiven(const Step& operation, const Place& cell);
/// The caller's arguments, or members of them, that the values are made of.
std::vector<const Place*> inputsOf(std::span<const Value> values);
/// The job's writing requests that a resumed run may send twice, with nothing to tell the copies apart.
std::vector<Path> replayedRequests(const Detachment& job);
/// The same for an alarm handler, which the platform runs again after a failure.
std::vector<Path> replayedRequests(const EntryPoint& handler);

} // namespace durable
