#pragma once

#include "tools/lib/fix/plan.h"

namespace durable::fix {

/// The change as a unified diff that `git apply` and `patch -p1` accept, for a file known as `name`.
std::string unifiedDiff(const FileChange& change, std::string_view name);

} // namespace durable::fix
