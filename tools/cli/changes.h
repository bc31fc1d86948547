#pragma once

#include "checks/project/deploys/changed_files.h"
#include "tools/cli/commands.h"
#include "tools/lib/git/repository.h"

#include <future>

namespace durable::cli {

struct ChangeOptions {
  bool staged = false;
  std::optional<std::string> since;

  bool any() const { return staged || since; }
};

/// What `--staged` and `--since` judge: the files as they are after a change, and the findings it answers
/// for.
class Changes {
public:
  /// `willFix` says that files may be edited on disk and then analysed again.
  Changes(const ChangeOptions& options, bool willFix, const Host& host);

  /// Reads the index for `--staged`, and otherwise the disk.
  Host& host() { return judged_; }
  /// The request with its base, and without the paths that are on disk but will not be committed. Nothing if
  /// no path is left.
  std::optional<Request> narrow(Request request) const;

  /// Keeps the findings that lie or have evidence in a changed file, and those of at least `least` that the
  /// change brought about.
  void filter(const Analysis& analysis, Severity least, Report& report) const;
  /// The files that fixes must leave alone.
  std::set<std::string> unstagedFiles() const;

private:
  std::string absolute(std::string_view path) const;
  std::shared_ptr<llvm::vfs::FileSystem> readIndex();
  std::shared_ptr<Base> base() const;
  std::shared_ptr<llvm::vfs::FileSystem> filesAt(const std::string& base) const;

  Host outer_;
  git::Repository repository_;
  bool isStaged_;
  bool willFix_;
  /// Git lists the index while it is asked for the rest.
  std::future<std::vector<git::TreeEntry>> listing_;
  /// Nothing before the first commit.
  std::optional<std::string> base_;
  git::Difference difference_;
  /// Relative to the root. A rename gives both paths.
  std::set<std::string> changedPaths_;
  std::vector<git::TreeEntry> indexEntries_;
  /// Null for `--since` alone.
  std::shared_ptr<llvm::vfs::FileSystem> index_;
  Host judged_;
  ChangedFiles changed_;
};

} // namespace durable::cli
