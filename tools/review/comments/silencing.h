#pragma once

#include "tools/review/comments/subject.h"

/// Words the ways in which a change hides findings instead of fixing them.
namespace durable::review {

/// A Markdown list item for each, with what it hides.
std::vector<std::string> loosenedSettings(const Subject& subject);
std::vector<std::string> changedSuppressions(const Subject& subject);
std::vector<std::string> baselineAdditions(const Subject& subject);

/// A plain line for each finding that is hidden, since the summary may be cut short or not be posted.
std::vector<std::string> silencingInLog(const Change& change);

} // namespace durable::review
