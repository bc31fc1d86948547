#pragma once

#include "checks/run/comparison.h"
#include "checks/run/new_suppressions.h"
#include "checks/run/reach.h"
#include "checks/run/settings_change.h"
#include "tools/lib/git/repository.h"
#include "tools/review/changes/diff.h"
#include "tools/review/changes/revision.h"

namespace durable::review {

/// The ends of a pull request, by any name that git knows.
struct Commits {
  std::string base;
  std::string head;
};

/// What a pull request does to a project.
struct Change {
  /// Of the head. The request holds the base's.
  std::shared_ptr<llvm::vfs::FileSystem> headFiles;
  std::unique_ptr<Analysis> analysis;
  std::unique_ptr<Revision> head;
  /// The merge base. Null if it could not be analysed.
  std::unique_ptr<Revision> base;
  /// From git if it has the base, and then only files with findings or suppressions have hunks. Otherwise the
  /// forge's.
  Diff diff;
  /// The same, as the analysis takes it.
  ChangedFiles files;
  FindingChanges comparison;
  std::vector<SuppressionChange> suppressions;
  /// Null if the base's settings are not known.
  std::unique_ptr<SettingsChange> settings;
  /// `head` is a merge of the pull request into its target, so its lines may differ from those shown.
  bool isMerged = false;
  /// False if findings could only be told apart by the lines that they are on.
  bool isExact = true;
  /// Where the analysis had to make do with less, and why.
  std::vector<std::string> remarks;

  Revisions revisions() const { return {base ? &base->project() : nullptr, head->analysis(), files}; }
};

/// Analyses both ends. `shown` is the diff that the forge shows, if it could be read. Throws `UsageError` if
/// the head cannot be analysed.
Change analyseChange(const git::Repository& repository, const Commits& commits, Request request,
                     const std::optional<FailOn>& failOn, const std::optional<Diff>& shown);

} // namespace durable::review
