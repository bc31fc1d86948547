#include "tools/review/changes/change.h"

#include "checks/files/paths.h"
#include "parsers/text.h"

#include <iterator>

namespace durable::review {
namespace {

/// A CI job checks out a merge of the head into its target, and by default fetches nothing else.
std::string mergeThatHolds(const git::Repository& repository, const std::string& head) {
  const std::optional<std::string> checkedOut = repository.findCommit("HEAD");
  // A shallow commit has parents only in its raw form.
  if (checkedOut &&
      contains(repository.run({"cat-file", "commit", *checkedOut}), concat("\nparent ", head, "\n")))
    return *checkedOut;
  throw UsageError(concat("the head commit ", ticked(head), " is not in this checkout; fetch it first"));
}

std::set<std::string> pathsOfInterest(const Revision& revision) {
  std::set<std::string> all;
  for (const std::vector<Finding>* findings :
       {&revision.report().findings, &revision.report().hidden, &revision.report().suppressed})
    for (const Finding& finding : *findings) {
      all.insert(revision.pathOf(finding.at));
      for (const Evidence& step : finding.evidence)
        all.insert(revision.pathOf(step.at));
    }
  for (const Suppression& suppression : revision.report().suppressions)
    all.insert(revision.pathOf(suppression.at));
  return all;
}

Diff diffBetween(const git::Repository& repository, const std::string& base, Change& change) {
  std::set<std::string> ofInterest = pathsOfInterest(*change.head);
  if (change.base)
    ofInterest.merge(pathsOfInterest(*change.base));

  Diff diff;
  const std::string& head = change.head->commit();
  const git::Difference difference = repository.changesBetween(base, head);
  std::ranges::copy(difference.remarks, std::back_inserter(change.remarks));
  for (const auto& [path, oldPath] : difference.changes) {
    FileDiff& file = diff.files[path.empty() ? oldPath : path];
    file.oldPath = oldPath.empty() ? path : oldPath;
    if (!ofInterest.contains(path) && !ofInterest.contains(oldPath))
      continue;
    // Two blobs can be compared whatever they are called. An added or deleted file has only one.
    std::vector<std::string> arguments{"diff",       "--unified=3",   "--text",
                                       "--no-color", "--no-ext-diff", "--no-textconv"};
    if (path.empty() || oldPath.empty())
      arguments.insert(arguments.end(), {base, head, "--", ":(literal)" + file.oldPath});
    else
      arguments.insert(arguments.end(), {concat(base, ":", oldPath), concat(head, ":", path), "--"});
    file.hunks = hunksIn(repository.run(std::move(arguments)));
  }
  return diff;
}

ChangedFiles filesOf(const Diff& diff, std::string_view root) {
  ChangedFiles files;
  for (const auto& [path, file] : diff.files)
    files[paths::join(root, path)] = {paths::join(root, file.oldPath),
                                      [patch = file](uint32_t line) { return patch.follow(line); }};
  return files;
}

/// Leaves out the paths that the pull request adds. False if none is left.
bool keepExisting(Request& request, const git::Repository& repository, const std::string& commit) {
  const auto snapshot = repository.commit(commit);
  const auto isMissing = [&](const std::string& path) {
    return !Files(*snapshot).exists(paths::join(request.workingFolder, path));
  };
  if (request.paths.empty())
    request.paths = {"."};
  std::erase_if(request.paths, isMissing);
  return !request.paths.empty() && !isMissing(request.config);
}

std::optional<std::string> findMergeBase(const git::Repository& repository, const std::string& base,
                                         Change& change) {
  try {
    if (!base.empty() && !change.isMerged)
      return repository.mergeBase(base, change.head->commit());
  } catch (const UsageError&) {
    // The history is cut off before the two meet.
  }
  change.remarks.emplace_back(
      "this clone lacks the merge base; fetch the whole history (`fetch-depth: 0` on GitHub, "
      "`GIT_DEPTH: 0` on GitLab)");
  return std::nullopt;
}

void compareSettings(Change& change, llvm::vfs::FileSystem& earlier, const std::optional<FailOn>& failOn) {
  const Revision& head = *change.head;
  try {
    change.settings = std::make_unique<SettingsChange>(head.analysis(), head.report(), head.files(), earlier,
                                                       change.files, failOn);
  } catch (const UsageError& error) {
    change.remarks.push_back(concat("the earlier settings cannot be used: ", error.what()));
  }
}

/// Names the changed files that may hide findings, where what they hide cannot be worked out.
void remarkOnUncompared(Change& change) {
  const Analysis& head = change.head->analysis();
  for (const auto& entry : change.files) {
    const std::string& path = entry.first;
    const bool isBaseline = std::ranges::count(head.allSettings(), path, &Settings::baseline) > 0;
    if (isBaseline ? !change.isExact : !change.settings && isSettingsFile(path))
      change.remarks.push_back(concat(ticked(change.head->pathOf(path)),
                                      " has changed, and may hide findings that are not listed"));
  }
}

/// For want of a base, what is on changed lines is new.
void compareLines(Change& change,
                  const std::function<bool(const SourceFile&, uint32_t, uint32_t)>& isChanged) {
  const Revision& head = *change.head;
  change.comparison = compareByLines(head.report(), isChanged);
  change.suppressions =
      suppressionChanges(head.analysis(), head.report(), change.comparison, [&](const Suppression& it) {
        return isChanged(*it.at.file, it.at.begin().line, it.at.end().line);
      });
}

void countAllAsNew(Change& change) {
  compareLines(change,
               [](const SourceFile& /*file*/, uint32_t /*first*/, uint32_t /*last*/) { return true; });
}

void compareWithBase(Change& change) {
  const Revision& base = *change.base;
  Revision& head = *change.head;
  change.comparison = compare(base.project(), base.report(), head.project(), head.report(), change.files,
                              change.settings ? change.settings->silenced() : std::vector<Finding>());
  change.suppressions = suppressionChanges(head.analysis(), head.report(), change.comparison,
                                           isMissingFrom(base.report(), change.files));
}

} // namespace

Change analyseChange(const git::Repository& repository, const Commits& commits, Request request,
                     const std::optional<FailOn>& failOn, const std::optional<Diff>& shown) {
  Change change;
  const std::optional<std::string> head = repository.findCommit(commits.head);
  change.isMerged = !head;
  change.head = std::make_unique<Revision>(repository,
                                           head ? *head : mergeThatHolds(repository, commits.head), request);

  const std::optional<std::string> base = findMergeBase(repository, commits.base, change);
  const bool isAllAdded = base && !keepExisting(request, repository, *base);
  try {
    if (base && !isAllAdded)
      change.base = std::make_unique<Revision>(repository, *base, std::move(request));
  } catch (const UsageError& error) {
    change.remarks.push_back(concat("the merge base cannot be analysed: ", error.what()));
  }
  change.diff = base ? diffBetween(repository, *base, change) : shown.value_or(Diff());
  change.files = filesOf(change.diff, repository.root());
  change.isExact = change.base || isAllAdded;

  if (change.base)
    compareSettings(change, change.base->files(), failOn);
  else if (base)
    compareSettings(change, *repository.commit(*base), failOn);
  if (change.base) {
    compareWithBase(change);
  } else if (isAllAdded) {
    countAllAsNew(change);
  } else if (base || shown) {
    compareLines(change, [&](const SourceFile& source, uint32_t first, uint32_t last) {
      const FileDiff* file = change.diff.find(change.head->pathOf(source.path()));
      return file ? file->touches(source, first, last) : change.diff.isCutShort;
    });
    change.remarks.emplace_back("only findings that lie or have evidence on changed lines count as new");
    if (change.diff.isCutShort)
      change.remarks.emplace_back("not all changed files are listed, so any other file counts as changed");
  } else {
    countAllAsNew(change);
    change.remarks.emplace_back("the changed lines are not known either, so every finding counts as new");
  }
  remarkOnUncompared(change);
  return change;
}

} // namespace durable::review
