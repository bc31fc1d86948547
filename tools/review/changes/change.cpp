#include "tools/review/changes/change.h"

#include "checks/files/paths.h"
#include "checks/run/base.h"
#include "parsers/text.h"
#include "rules/rules.h"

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

Diff diffBetween(const git::Repository& repository, const std::string& base,
                 const git::Difference& difference, Change& change) {
  std::set<std::string> ofInterest = pathsOfInterest(*change.head);
  if (change.base)
    ofInterest.merge(pathsOfInterest(*change.base));

  Diff diff;
  const std::string& head = change.head->commit();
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

std::optional<std::string> findMergeBase(const git::Repository& repository, const Commits& commits,
                                         Change& change) {
  try {
    if (!commits.base.empty() && !change.isMerged)
      return repository.mergeBase(commits.base, commits.head);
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
    change.settings = std::make_unique<SettingsChange>(head.analysis(), head.report(), *change.headFiles,
                                                       earlier, change.files, failOn);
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
  const std::string commit = head ? *head : mergeThatHolds(repository, commits.head);
  const std::optional<std::string> base = findMergeBase(repository, {commits.base, commit}, change);
  const git::Difference difference = base ? repository.changesBetween(*base, commit) : git::Difference();
  const std::shared_ptr<Base> earlier =
      base ? std::make_shared<Base>([repository, id = *base] { return repository.commit(id); },
                                    repository.filesIn(difference))
           : nullptr;
  request.base = earlier;
  change.headFiles = repository.commit(commit);
  change.analysis = std::make_unique<Analysis>(*change.headFiles, std::move(request), rules::all());
  const Analysis* before = earlier ? earlier->analysisFor(*change.analysis) : nullptr;
  change.head = std::make_unique<Revision>(repository.root(), commit, *change.analysis);
  if (base && before)
    change.base = std::make_unique<Revision>(repository.root(), *base, *before);
  const bool isAllAdded = earlier && !before && earlier->failure().empty();
  if (earlier && !earlier->failure().empty())
    change.remarks.push_back(concat("the merge base cannot be analysed: ", earlier->failure()));
  if (!change.head->report().rulesNotRun.empty())
    change.remarks.emplace_back("without the merge base, the rules on deploys did not run");
  change.diff = base ? diffBetween(repository, *base, difference, change) : shown.value_or(Diff());
  change.files = filesOf(change.diff, repository.root());
  change.isExact = change.base || isAllAdded;

  if (earlier)
    compareSettings(change, earlier->files(), failOn);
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
