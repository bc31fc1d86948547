#pragma once

#include "tools/fix/plan.h"

namespace durable::fix {

/// Replaces the file on disk in one step, keeping its mode and owner. A link stays a link. Gives the reason
/// if the file was left alone.
std::optional<std::string> writeChange(const FileChange& change);

} // namespace durable::fix
