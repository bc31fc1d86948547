#pragma once

#include "checks/project/deploys/changed_files.h"
#include "checks/run/analysis.h"

#include <functional>

namespace durable {

/// Supplies the files as they were before a change, or null if there were none.
using EarlierFiles = std::function<std::shared_ptr<llvm::vfs::FileSystem>()>;

/// Keeps the findings that a change answers for: those that lie or have evidence in a changed file, and those
/// of at least `least` that a check of the earlier files does not report, or reports as milder. If that check
/// fails they all count as new, and the reason is returned.
std::string keepFindingsOfChange(const Analysis& analysis, Report& report, const ChangedFiles& changed,
                                 Severity least, const EarlierFiles& earlierFiles);

} // namespace durable
