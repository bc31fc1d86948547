#pragma once

#include "checks/run/analysis.h"
#include "tools/lib/git/repository.h"

namespace durable::review {

/// One commit, analysed.
class Revision {
public:
  /// Throws `UsageError` if the request cannot be carried out on that commit.
  Revision(const git::Repository& repository, std::string commit, Request request);

  const std::string& commit() const { return commit_; }
  llvm::vfs::FileSystem& files() const { return *files_; }
  const Analysis& analysis() const { return analysis_; }
  const Project& project() const { return analysis_.project(); }
  const Report& report() const { return report_; }
  Report& report() { return report_; }

  /// The file's path in the repository.
  std::string pathOf(std::string_view absolute) const;
  std::string pathOf(Location at) const { return pathOf(at.file->path()); }

private:
  std::string root_;
  std::string commit_;
  std::shared_ptr<llvm::vfs::FileSystem> files_;
  Analysis analysis_;
  Report report_;
};

/// A commit's id as people read it.
std::string abbreviated(std::string_view commit);

} // namespace durable::review
