#pragma once

#include <string_view>

/// The only words of the user's own that a verdict may depend on. docs/rules.md lists them.
namespace durable::vocabulary {

/// The HTTP status that acknowledges a job.
constexpr double httpAccepted = 202;

/// "accepted", "queued": an answer that promises work rather than reporting it.
bool isAcknowledgement(std::string_view text);
/// "started": an acknowledgement only if the work is still to come.
bool announcesStart(std::string_view text);
/// "stream/woken": an event about the wake itself.
bool isWakeEvent(std::string_view text);

/// `submit`, `enqueueJob`: takes on a job for its caller.
bool namesHandOff(std::string_view name);
/// `run`, `#processJob`: carries a job out.
bool namesRunner(std::string_view name);
/// `append`, `emit`: adds to a log of events.
bool namesAppend(std::string_view name);

} // namespace durable::vocabulary
