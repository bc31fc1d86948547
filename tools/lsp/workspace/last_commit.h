#pragma once

#include "checks/run/base.h"
#include "tools/lib/git/repository.h"
#include "tools/lsp/workspace/document.h"

namespace durable::lsp {

/// `HEAD` of the checkout around a folder, as the base of what the editor holds.
class LastCommit {
public:
  LastCommit(llvm::vfs::FileSystem& disk, std::string folder) : disk_(disk), folder_(std::move(folder)) {}

  /// Whether `HEAD` has moved since `baseOf` was last called.
  bool hasMoved() const { return findHead() != commit_; }
  /// Files may have changed on disk, or `HEAD` may have moved.
  void forgetChanges() { isCurrent_ = false; }
  /// The next base is analysed for another request.
  void forgetAnalysis() { base_.reset(); }
  /// Null outside a checkout, and before the first commit.
  std::shared_ptr<Base> baseOf(const Documents& documents);

private:
  std::optional<std::string> findHead() const;
  void readCheckout();

  llvm::vfs::FileSystem& disk_;
  std::string folder_;
  bool isCurrent_ = false;
  std::optional<git::Repository> repository_;
  /// The repository's root as the editor spells it.
  std::string root_;
  std::optional<std::string> commit_;
  ChangedFiles onDisk_;
  std::shared_ptr<Base> base_;
};

} // namespace durable::lsp
