#pragma once

#include "tools/review/comments/subject.h"

namespace durable::review {

/// The summary comment, which always fits GitHub's limit. It tells the whole story of each new finding that
/// is not among the `commented`.
std::string summaryOf(const Subject& subject, const std::set<const Finding*>& commented);
/// Its first sentences: what was found, and what was compared.
std::string verdictOf(const Subject& subject);

} // namespace durable::review
