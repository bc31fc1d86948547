#include "checks/run/change_filter.h"

#include "checks/files/paths.h"
#include "checks/project/project_cache.h"
#include "checks/run/comparison.h"

#include <algorithm>
#include <set>

namespace durable {
namespace {

/// The same request, as it would have been before the change. Nothing if none of its paths was there.
std::optional<Request> requestBefore(Request request, llvm::vfs::FileSystem& earlier) {
  Files files(earlier);
  if (request.paths.empty())
    request.paths = {"."};
  std::erase_if(request.paths,
                [&](const std::string& it) { return !files.exists(paths::join(request.workingFolder, it)); });
  if (request.paths.empty())
    return std::nullopt;
  if (request.baseline && !request.baseline->path.empty() && files.exists(request.baseline->path))
    request.baseline = readBaseline(files, request.baseline->path);
  return request;
}

/// The report's findings that the earlier files have too, and no milder.
std::set<const Finding*> oldFindings(const Analysis& analysis, Report& report, const ChangedFiles& changed,
                                     llvm::vfs::FileSystem& earlier) {
  std::optional<Request> request = requestBefore(analysis.request(), earlier);
  if (!request)
    return {};
  ProjectCache cache(earlier, ProjectCache::OneRun);
  request->cache = &cache;
  // Most files are the same, and need no second parse. `analysis` owns these, and outlives the cache.
  for (const ir::Module* module : analysis.project().parsedModules())
    cache.fileChanged(module->file->path(), {std::shared_ptr<void>(), module});
  const Analysis base(earlier, std::move(*request), analysis.rules());
  std::set<const Finding*> old;
  for (const Finding& finding : report.findings)
    old.insert(&finding);
  const Report before = base.check();
  for (const Finding* finding :
       compare(base.project(), before, analysis.project(), report, changed).introduced)
    old.erase(finding);
  return old;
}

} // namespace

std::string keepFindingsOfChange(const Analysis& analysis, Report& report, const ChangedFiles& changed,
                                 Severity least, const EarlierFiles& earlierFiles) {
  const auto isTouched = [&](const Finding& finding) {
    const auto isChanged = [&](const auto& part) { return changed.contains(part.at.file->path()); };
    return isChanged(finding) || std::ranges::any_of(finding.evidence, isChanged);
  };
  // Deleting a watchdog leaves no evidence in the changed file. Only the earlier files show that it did harm.
  const bool needsEarlier = std::ranges::any_of(
      report.findings, [&](const Finding& it) { return it.severity >= least && !isTouched(it); });
  std::set<const Finding*> old;
  std::string failure;
  try {
    if (const auto earlier = needsEarlier ? earlierFiles() : nullptr)
      old = oldFindings(analysis, report, changed, *earlier);
  } catch (const UsageError& error) {
    failure = error.what();
  }
  std::vector<Finding> kept;
  for (Finding& finding : report.findings)
    if (isTouched(finding) || (finding.severity >= least && !old.contains(&finding)))
      kept.push_back(std::move(finding));
  report.findings = std::move(kept);
  return failure;
}

} // namespace durable
