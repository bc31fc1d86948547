#pragma once

#include <string_view>

/// Names and strings that say what code is for. They add evidence to what the code does.
namespace durable::vocabulary {

/// "running", "in_progress": a stored status that means work is under way.
bool isBusyStatus(std::string_view text);
/// "accepted", "queued": an answer that promises work rather than reporting it.
bool isAcknowledgement(std::string_view text);
/// "stream/woken": an event about the wake itself.
bool isWakeEvent(std::string_view text);

/// `submit`, `enqueueJob`: takes on a job for its caller.
bool namesHandOff(std::string_view name);
/// `start`, `triggerBuild`: sets something going, which may or may not be waited for.
bool namesStart(std::string_view name);
/// `run`, `#processJob`: carries a job out.
bool namesRunner(std::string_view name);
/// `job`, `tasks`, `queue`: a stored key or table that describes work.
bool namesWork(std::string_view name);
/// `isRunning`, `busy`: a flag that is set while work is under way.
bool namesBusyFlag(std::string_view name);
/// `attempt`, `retries`: counts tries.
bool namesAttempts(std::string_view name);
/// `notifyAll`, `trackEvent`: tells someone something, on a best-effort basis.
bool namesNotification(std::string_view name);
/// `roomId`, `initialized`, `destroyed`: says whether the object is set up, not whether it has work.
bool namesLifeStage(std::string_view name);
/// Whether a condition with this text, and this outcome, means that an operation failed.
bool meansFailure(std::string_view condition, bool holds);
/// `cache`, `rateLimits`, `typing`: says that its contents may be lost.
bool namesTransient(std::string_view name);
/// `warn`, `debug`: a logger's method.
bool namesLogging(std::string_view name);
/// `append`, `emit`: adds to a log of events.
bool namesAppend(std::string_view name);
/// `CF_VERSION_METADATA`, `BUILD_ID`: changes with each deploy.
bool namesDeployVersion(std::string_view name);
/// `idempotencyKey`, `id`: identifies a record.
bool namesIdentity(std::string_view name);

} // namespace durable::vocabulary
