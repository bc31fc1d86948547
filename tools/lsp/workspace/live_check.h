#pragma once

#include "checks/run/analysis.h"
#include "tools/lsp/workspace/document.h"
#include "tools/lsp/workspace/last_commit.h"

#include <atomic>

namespace durable::lsp {

class Overlay;

/// One run of `check`, with `HEAD` as its base, kept up to date.
class LiveCheck {
public:
  LiveCheck(llvm::vfs::FileSystem& disk, const Documents& documents, Request request, bool listsFolders);
  ~LiveCheck();

  const std::string& folder() const { return request_.workingFolder; }
  void setPaths(std::vector<std::string> paths);
  void fileChanged(const std::string& path, const std::shared_ptr<const ir::Module>& parsed = nullptr);
  /// It may have been saved while the disk was not looked at for it.
  void documentClosed();
  void layoutChanged();
  void lookAtDisk(const std::atomic<bool>& interrupted);

  bool isCurrent() const { return isCurrent_; }
  /// Throws `Cancelled` if the flag is set meanwhile. Returns the reason if the run fails in a new way.
  std::string refresh(const std::atomic<bool>& cancelled);

  bool hasRun() const { return hasRun_; }
  /// A quicker run than the first `refresh`, for the findings in the open documents. It looks for classes
  /// only in these folders, and leaves the check not current. Throws `Cancelled` like `refresh`.
  void preview(std::vector<std::string> folders, const std::atomic<bool>& cancelled);

  /// Null if the run failed. It and the findings last until the next change.
  const Analysis* analysis() const { return analysis_.get(); }
  const std::vector<Finding>& findings() const { return findings_; }
  /// What this run would say about a config of its own that does not parse.
  std::vector<Finding> syntaxErrorsOf(const std::shared_ptr<const config::WranglerConfig>& broken) const;

private:
  void invalidate();
  /// Returns the reason if the run fails.
  std::string run(const std::atomic<bool>& cancelled, std::shared_ptr<Base> base);

  const Documents& documents_;
  std::unique_ptr<Overlay> overlay_;
  std::unique_ptr<ProjectCache> cache_;
  Request request_;
  LastCommit lastCommit_;
  std::unique_ptr<Analysis> analysis_;
  std::vector<Finding> findings_;
  std::string failure_;
  bool isCurrent_ = false;
  bool hasRun_ = false;
};

} // namespace durable::lsp
