#include "tools/lsp/workspace/live_check.h"

#include "checks/project/project_cache.h"
#include "rules/rules.h"
#include "tools/lsp/workspace/overlay.h"

#include <llvm/ADT/ScopeExit.h>

namespace durable::lsp {

LiveCheck::LiveCheck(llvm::vfs::FileSystem& disk, const Documents& documents, Request request,
                     bool listsFolders)
    : documents_(documents), overlay_(std::make_unique<Overlay>(disk, documents, listsFolders)),
      cache_(std::make_unique<ProjectCache>(*overlay_)), request_(std::move(request)),
      lastCommit_(disk, request_.workingFolder) {
  request_.cache = cache_.get();
}

LiveCheck::~LiveCheck() = default;

void LiveCheck::invalidate() {
  findings_.clear();
  analysis_.reset();
  isCurrent_ = false;
}

void LiveCheck::setPaths(std::vector<std::string> paths) {
  if (paths == request_.paths)
    return;
  request_.paths = std::move(paths);
  lastCommit_.forgetAnalysis();
  invalidate();
}

void LiveCheck::fileChanged(const std::string& path, const std::shared_ptr<const ir::Module>& parsed) {
  if (overlay_->record().has(path) && cache_->fileChanged(path, parsed))
    invalidate();
}

void LiveCheck::documentClosed() {
  lastCommit_.forgetChanges();
}

void LiveCheck::layoutChanged() {
  invalidate();
  cache_->layoutChanged();
}

void LiveCheck::lookAtDisk(const std::atomic<bool>& interrupted) {
  const DiskRecord::Changes changes = overlay_->record().takeChanges(interrupted);
  for (const std::string& path : changes.files)
    fileChanged(path);
  if (changes.isLayoutChanged)
    layoutChanged();
  const bool isCommitted = lastCommit_.hasMoved();
  if (isCommitted)
    invalidate();
  if (isCommitted || changes.isLayoutChanged || !changes.files.empty())
    lastCommit_.forgetChanges();
}

std::string LiveCheck::run(const std::atomic<bool>& cancelled, std::shared_ptr<Base> base) {
  invalidate();
  request_.base = std::move(base);
  cache_->cancelWhen(cancelled);
  std::string failure;
  try {
    auto analysis = std::make_unique<Analysis>(*overlay_, request_, rules::all());
    findings_ = analysis->check().findings;
    analysis_ = std::move(analysis);
  } catch (const UsageError& error) {
    failure = error.what();
  }
  hasRun_ = true;
  return failure;
}

void LiveCheck::preview(std::vector<std::string> folders, const std::atomic<bool>& cancelled) {
  const auto focusOn = [&](std::vector<std::string> some) {
    overlay_->focusOn(std::move(some));
    cache_->layoutChanged();
  };
  focusOn(std::move(folders));
  const auto widen = llvm::make_scope_exit([&] { focusOn({}); });
  run(cancelled, nullptr);
  // A suppression may be needed by a class that is out of focus.
  std::erase_if(findings_, [&](const Finding& it) {
    return !documents_.contains(it.at.file->path()) || it.rule == "unused-suppression";
  });
}

std::string LiveCheck::refresh(const std::atomic<bool>& cancelled) {
  if (isCurrent_)
    return "";
  const std::string failure = run(cancelled, lastCommit_.baseOf(documents_));
  isCurrent_ = true;
  const bool isNew = failure != failure_;
  failure_ = failure;
  return isNew ? failure : "";
}

std::vector<Finding>
LiveCheck::syntaxErrorsOf(const std::shared_ptr<const config::WranglerConfig>& broken) const {
  std::vector<Finding> found;
  if (!analysis_ ||
      std::ranges::count(analysis_->project().workers(), broken->file->path(), &Worker::path) == 0)
    return found;
  for (const Rule* rule : analysis_->settingsOf(broken->file->path()).selected)
    if (rule->name == "invalid-config") {
      Context context(analysis_->project(), *rule, rule->thresholds, found);
      rule->checkWorker(Worker{broken}, context);
    }
  return found;
}

} // namespace durable::lsp
