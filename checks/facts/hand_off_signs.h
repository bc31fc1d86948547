#pragma once

#include "checks/facts/hand_offs.h"

/// What shows that an entry point takes on a job for its caller, whether or not it then waits for the job.
namespace durable {

/// The `return`s that give the caller its answer once the path has been taken. A router's own result mixes
/// all its routes, so the innermost function whose result is used speaks.
std::vector<const Step*> answersAfter(const Path& path);
/// The first that is made from any of those.
const Step* answerWith(const std::vector<const Step*>& answers, Sources wanted);

/// Whether the entry point, or the route that the path takes, is named for a hand-off.
bool isNamed(const Occurrence& occurrence);

/// A write before the job's work that the job later replaces or removes. Data that the job only adds to,
/// such as a conversation, is not one.
HandOff recordOf(const Path& path, std::span<const Step* const> started, const Job& job);

/// The remote operations that the steps start together, one for each item of a list.
Job fanOutIn(std::span<const Step* const> started);

/// What a `submit` starts as `run` is a job whatever its body, unless that only uses the object's storage.
Job namedJob(const Occurrence& occurrence, std::span<const Step* const> started);

} // namespace durable
