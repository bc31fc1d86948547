#include "tools/lsp/workspace/last_commit.h"

#include "checks/files/paths.h"

#include <utility>

namespace durable::lsp {

std::optional<std::string> LastCommit::findHead() const {
  return repository_ ? repository_->findCommit("HEAD") : std::nullopt;
}

void LastCommit::readCheckout() {
  Files files(disk_);
  root_ = projectRoot(files, folder_, folder_);
  // Nobody can interrupt a git that hangs here, as it does on a `.gitignore` that is a pipe.
  constexpr int waitSeconds = 10;
  if (!repository_ && files.exists(paths::join(root_, ".git")))
    repository_.emplace(root_, waitSeconds);
  if (const std::optional<std::string> head = findHead(); std::exchange(commit_, head) != head)
    base_.reset();
  onDisk_.clear();
  if (!repository_ || !commit_)
    return;
  const auto respelled = [&](const std::string& path) {
    return paths::join(root_, paths::relative(path, repository_->root()));
  };
  for (const auto& [path, file] : repository_->filesIn(repository_->changesOnDisk(*commit_)))
    onDisk_[respelled(path)].oldPath = respelled(file.oldPath);
}

std::shared_ptr<Base> LastCommit::baseOf(const Documents& documents) {
  try {
    if (!std::exchange(isCurrent_, true))
      readCheckout();
    if (!repository_ || !commit_)
      return nullptr;
    if (!base_)
      base_ = std::make_shared<Base>(
          [repository = *repository_, commit = *commit_, root = root_] {
            return git::snapshotOf(root, git::entriesIn(repository.run({"ls-tree", "-r", "-z", commit})),
                                   git::Outside::Disk);
          },
          ChangedFiles());
    base_->changed = onDisk_;
    const Files committed(base_->files());
    for (const auto& [path, document] : documents)
      if (paths::isWithin(path, root_) && committed.peek(path).file->text() != document.shown().text())
        base_->changed.try_emplace(path, ChangedFile{path});
    return base_;
  } catch (const UsageError&) {
    // Without git, the editor gets what a plain check does.
    repository_.reset();
    commit_.reset();
    return nullptr;
  }
}

} // namespace durable::lsp
