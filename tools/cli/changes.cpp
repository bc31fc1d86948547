#include "tools/cli/changes.h"

#include "checks/files/paths.h"
#include "checks/run/base.h"
#include "checks/run/comparison.h"
#include "parsers/text.h"
#include "tools/lib/output/terminal.h"

#include <iterator>

namespace durable::cli {
namespace {

std::set<std::string> pathsIn(const std::vector<git::Change>& changes) {
  std::set<std::string> all;
  for (const git::Change& change : changes)
    all.insert({change.path, change.oldPath});
  all.erase("");
  return all;
}

} // namespace

Changes::Changes(const ChangeOptions& options, bool willFix, const Host& host)
    : outer_(host), repository_(host.workingFolder), isStaged_(options.staged), willFix_(willFix),
      listing_(std::async(isStaged_ ? std::launch::async : std::launch::deferred,
                          [this] { return repository_.indexEntries(willFix_); })),
      base_(options.since ? repository_.mergeBase(*options.since, "HEAD") : repository_.findCommit("HEAD")),
      difference_(isStaged_ ? repository_.stagedChanges(base_) : repository_.changesOnDisk(*base_)),
      changedPaths_(pathsIn(difference_.changes)),
      index_(isStaged_ ? readIndex() : nullptr), judged_{index_ ? *index_ : host.fileSystem,
                                                         repository_.folder(),
                                                         host.out,
                                                         host.err,
                                                         host.useColour,
                                                         host.exitsAfterwards} {
  changed_ = repository_.filesIn(difference_);
  for (const std::string& remark : difference_.remarks)
    host.err << "durable-tidy: " << output::printable(remark) << "\n";
}

std::string Changes::absolute(std::string_view path) const {
  return paths::join(repository_.root(), path);
}

std::shared_ptr<llvm::vfs::FileSystem> Changes::readIndex() {
  indexEntries_ = listing_.get();
  // What was just staged may differ from the disk by a filter. But fixes must see their own edits.
  for (git::TreeEntry& entry : indexEntries_)
    entry.isOnDisk &= willFix_ || !changedPaths_.contains(entry.path);
  return git::snapshotOf(repository_.root(), indexEntries_, git::Outside::Disk);
}

std::shared_ptr<Base> Changes::base() const {
  return base_ ? std::make_shared<Base>([this, commit = *base_] { return filesAt(commit); }, changed_)
               : nullptr;
}

std::shared_ptr<llvm::vfs::FileSystem> Changes::filesAt(const std::string& base) const {
  if (!isStaged_ || willFix_)
    return repository_.commit(base, git::Outside::Disk);
  // The index knows which files can be read from the disk.
  std::vector<git::TreeEntry> entries = difference_.before;
  std::ranges::copy_if(indexEntries_, std::back_inserter(entries),
                       [&](const git::TreeEntry& it) { return !changedPaths_.contains(it.path); });
  return git::snapshotOf(repository_.root(), entries, git::Outside::Disk);
}

std::optional<Request> Changes::narrow(Request request) const {
  const Files disk(outer_.fileSystem);
  const Files judged(judged_.fileSystem);
  std::vector<std::string> kept;
  for (const std::string& given : request.paths.empty() ? std::vector<std::string>{"."} : request.paths) {
    const std::string path = repository_.spell(given);
    if (judged.exists(path))
      kept.push_back(path);
    else if (!disk.exists(path) && !changedPaths_.contains(paths::relative(path, repository_.root())))
      throw UsageError(concat(ticked(given), " does not exist"));
  }
  if (kept.empty())
    return std::nullopt;
  request.paths = std::move(kept);
  request.base = base();
  return request;
}

void Changes::filter(const Analysis& analysis, Severity least, Report& report) const {
  const std::string failure = keepFindingsOfChange(analysis, report, changed_, least);
  if (!failure.empty())
    outer_.err << "durable-tidy: every finding counts as new, because the earlier commit cannot be analysed: "
               << output::printable(failure) << "\n";
}

std::set<std::string> Changes::unstagedFiles() const {
  std::set<std::string> unstaged;
  for (const git::TreeEntry& entry : indexEntries_)
    if (willFix_ && !entry.isOnDisk)
      unstaged.insert(absolute(entry.path));
  return unstaged;
}

} // namespace durable::cli
