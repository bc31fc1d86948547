#pragma once

#include "checks/project/focus.h"
#include "tools/cli/commands.h"
#include "tools/lib/git/repository.h"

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

  /// False if no changed file could matter to the request.
  bool canAffect(const Request& request) const;
  /// Reads the index for `--staged`, and otherwise the disk.
  Host& host();
  /// The request without the paths that are on disk but will not be committed, and without the work that
  /// the change cannot affect. Nothing if no path is left.
  std::optional<Request> narrow(Request request);

  /// Keeps the findings that lie or have evidence in a changed file, and those of at least `least` that the
  /// change brought about.
  void filter(const Analysis& analysis, Severity least, Report& report) const;
  /// The files that fixes must leave alone.
  std::set<std::string> unstagedFiles() const;

private:
  bool touches(const Finding& finding) const;
  bool isCertainlyOld(const Finding& finding) const;
  std::string absolute(std::string_view path) const;
  std::optional<ScriptChange> scriptChange() const;
  std::map<std::string, Severity> findingsBefore(const Analysis& after) const;

  Host outer_;
  git::Repository repository_;
  bool isStaged_;
  bool willFix_;
  /// Nothing before the first commit.
  std::optional<std::string> base_;
  git::Difference difference_;
  /// Absolute. A rename gives both paths.
  std::set<std::string> changed_;
  std::vector<git::TreeEntry> indexEntries_;
  std::shared_ptr<llvm::vfs::FileSystem> index_;
  std::optional<Host> host_;
  std::optional<ScriptChange> scripts_;
  std::shared_ptr<ProjectCache> cache_;
};

} // namespace durable::cli
