#pragma once

#include "tools/review/comments/subject.h"
#include "tools/review/forges/forge.h"

namespace durable::review {

/// Brings the comments on the pull request up to date. Whatever fails is stated, and the rest is still tried.
/// Returns false if the summary or the line comments could not be posted.
bool publish(const Subject& subject, const Diff& shown, Forge& forge, const Log& log);

/// What a GitHub job can show without write access: annotations, and the step summary.
void publishInJob(const Subject& subject, const Report& introduced, std::string_view root, bool annotates,
                  const Log& log);

} // namespace durable::review
