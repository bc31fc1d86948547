#pragma once

#include "checks/project/deploys/manifest.h"
#include "checks/run/analysis.h"

namespace durable {

/// The revision that a change starts from. It is analysed once, and only if something asks. One thread at a
/// time.
class Base {
public:
  /// Its files are read when first needed, and may throw `UsageError`.
  using Supplier = std::function<std::shared_ptr<llvm::vfs::FileSystem>()>;
  Base(Supplier files, ChangedFiles changes);
  ~Base();

  /// What differs in the head.
  ChangedFiles changed;

  llvm::vfs::FileSystem& files();
  /// What the head was asked, asked of this revision. Null if none of the paths was there, or on a failure.
  const Analysis* analysisFor(const Analysis& head);
  /// The same for its manifest.
  const Manifest* manifestFor(const Analysis& head);
  /// Why it cannot be analysed, if that was tried and it cannot.
  const std::string& failure() const { return failure_; }

private:
  std::optional<Request> requestFor(Request request);

  Supplier supplier_;
  std::shared_ptr<llvm::vfs::FileSystem> files_;
  bool wasTried_ = false;
  std::string failure_;
  std::unique_ptr<ProjectCache> cache_;
  std::unique_ptr<Analysis> analysis_;
  std::optional<Manifest> manifest_;
};

} // namespace durable
