#pragma once

#include "tools/review/changes/change.h"

namespace durable::review {

/// A list item for each class that is created, renamed or deleted, or whose schema or idle cost changes.
std::vector<std::string> effectsOfDeploy(const Change& change);

} // namespace durable::review
