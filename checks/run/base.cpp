#include "checks/run/base.h"

#include "checks/files/paths.h"
#include "checks/project/project_cache.h"

#include <iterator>
#include <utility>

namespace durable {

Base::Base(Supplier files, ChangedFiles changes) : changed(std::move(changes)), supplier_(std::move(files)) {}

Base::~Base() = default;

llvm::vfs::FileSystem& Base::files() {
  if (!files_)
    files_ = supplier_();
  return *files_;
}

/// A path that was moved is asked about where it was.
std::optional<Request> Base::requestFor(Request request) {
  Files earlier(files());
  const auto formerPathsOf = [&](const std::string& given) {
    const std::string path = paths::join(request.workingFolder, given);
    if (earlier.exists(path))
      return std::vector{given};
    std::vector<std::string> former;
    for (const auto& [now, file] : changed)
      if (paths::isWithin(now, path) && earlier.exists(file.oldPath))
        former.push_back(file.oldPath);
    return former;
  };
  std::vector<std::string> kept;
  for (const std::string& given : request.paths.empty() ? std::vector<std::string>{"."} : request.paths)
    std::ranges::move(formerPathsOf(given), std::back_inserter(kept));
  const std::vector<std::string> config =
      request.config.empty() ? std::vector{request.config} : formerPathsOf(request.config);
  if (kept.empty() || config.empty())
    return std::nullopt;
  request.paths = std::move(kept);
  request.config = config.front();
  if (request.baseline && !request.baseline->path.empty() && earlier.exists(request.baseline->path))
    request.baseline = readBaseline(earlier, request.baseline->path);
  request.base = nullptr;
  request.appliedTags = nullptr;
  return request;
}

const Analysis* Base::analysisFor(const Analysis& head) {
  if (std::exchange(wasTried_, true))
    return analysis_.get();
  try {
    std::optional<Request> request = requestFor(head.request());
    if (!request)
      return nullptr;
    cache_ = std::make_unique<ProjectCache>(files(), ProjectCache::OneRun, request->store);
    request->cache = cache_.get();
    // Most files are the same, and need no second parse.
    cache_->shareScriptsOf(head.project());
    analysis_ = std::make_unique<Analysis>(files(), std::move(*request), head.rules());
  } catch (const UsageError& error) {
    failure_ = error.what();
  }
  return analysis_.get();
}

const Manifest* Base::manifestFor(const Analysis& head) {
  if (!manifest_ && analysisFor(head))
    manifest_.emplace(analysis_->project());
  if (!manifest_)
    return nullptr;
  // An editor compares with the same base again and again.
  for (const auto& type : analysis_->project().classes())
    type->startWork();
  return &*manifest_;
}

} // namespace durable
