#include "tools/review/review.h"

#include "checks/files/paths.h"
#include "parsers/text.h"
#include "tools/lib/output/formats.h"
#include "tools/review/comments/silencing.h"
#include "tools/review/comments/summary.h"
#include "tools/review/publish.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/xxhash.h>
#include <ostream>

namespace durable::review {
namespace {

/// What the forge says about the pull request, as far as it could be asked.
struct Remote {
  PullRequest pull;
  /// It was read, and is at the commit that this run is for.
  bool isCurrent = false;
  std::optional<Diff> diff;
};

std::unique_ptr<Forge> forgeFor(const Options& options, const Log& log) {
  const Target& target = options.target;
  auto real = target.isLocal() ? nullptr : target.isGitLab() ? gitLab(target, log) : gitHub(target, log);
  return options.isDryRun ? dryRun(std::move(real), log) : std::move(real);
}

Remote ask(Forge& forge, const Target& target, const git::Repository& repository, const Log& log) {
  Remote remote;
  try {
    remote.pull = forge.pullRequest();
    // The comments of an overtaken run would undo those of a newer one.
    remote.isCurrent =
        target.head.empty() || repository.findCommit(target.head).value_or(target.head) == remote.pull.head;
    if (remote.isCurrent)
      remote.diff = forge.diff();
    else
      log.say(concat("nothing is posted, since the ", target.noun(), " is at ", abbreviated(remote.pull.head),
                     " and this run is for ", ticked(target.head)));
  } catch (const ApiError& error) {
    log.say(concat(remote.isCurrent ? "the changed files of the " : "nothing is posted, since the ",
                   target.noun(), " could not be read",
                   target.token.empty() ? concat(" without ", target.tokenVariable()) : "", ": ",
                   error.what()));
  }
  return remote;
}

/// A snapshot knows only paths below the root as git spells it, without links.
Request inRepository(Request request, const git::Repository& repository) {
  const auto respell = [&](std::string& path) {
    if (path.starts_with('/'))
      path = paths::relative(repository.spell(path), repository.folder());
  };
  std::ranges::for_each(request.paths, respell);
  respell(request.config);
  request.workingFolder = repository.folder();
  return request;
}

/// Empty for the whole repository.
std::string scopeOf(const Request& request, std::string_view root) {
  const auto fromRoot = [&](std::string_view path) {
    return paths::relative(paths::join(request.workingFolder, path), root);
  };
  std::set<std::string> sorted;
  for (const std::string& path : request.paths.empty() ? std::vector<std::string>{"."} : request.paths)
    sorted.insert(fromRoot(path));
  std::vector<std::string> words(sorted.begin(), sorted.end());
  std::erase(words, ".");
  if (!request.config.empty())
    words.push_back("--config " + fromRoot(request.config));
  if (!request.environment.empty())
    words.push_back("--env " + request.environment);
  return llvm::join(words, " ");
}

/// After the comparison, so that no price makes a finding new.
void addPrices(const usage::Pricing& pricing, Change& change) {
  const Analysis& analysis = change.head->analysis();
  pricing.apply(analysis, change.head->report().findings);
  std::ranges::stable_sort(change.comparison.introduced,
                           [](const Finding* a, const Finding* b) { return usage::isDearer(*a, *b); });
  for (std::string& remark : pricing.remarks(analysis))
    change.remarks.push_back(std::move(remark));
}

Report introducedBy(const Change& change) {
  Report report{.summary = change.head->report().summary};
  for (const Finding* finding : change.comparison.introduced)
    report.findings.push_back(*finding);
  return report;
}

bool isJson(std::string_view format) {
  return !isOneOf(format, {"text", "concise", "github"});
}

std::string rendered(const Options& options, const Change& change, const Report& report,
                     std::string_view root, const Log& log) {
  const Analysis& analysis = change.head->analysis();
  if (options.format == "github")
    return log.withoutToken(output::annotations(analysis, report.findings, root));
  const std::string text = output::render(options.format, analysis, report, {options.paint, true});
  return isJson(options.format) ? log.harmlessJson(text) : log.harmless(text);
}

} // namespace

bool run(const Options& options, std::ostream& out, std::ostream& err) {
  const Target& target = options.target;
  // A runner reads annotations from either stream.
  const Log log(isJson(options.format) ? err : out, err, target.token);
  const git::Repository repository(options.request.workingFolder);
  const std::unique_ptr<Forge> forge = forgeFor(options, log);
  const Remote remote = target.isLocal() ? Remote() : ask(*forge, target, repository, log);
  const Commits commits{target.base.empty() ? remote.pull.base : target.base,
                        !target.head.empty()        ? target.head
                        : !remote.pull.head.empty() ? remote.pull.head
                                                    : "HEAD"};
  // With no forge to fall back on, a base that is missing is a mistake.
  if (target.isLocal())
    repository.mergeBase(commits.base, commits.head);

  Request request = inRepository(options.request, repository);
  request.appliedTags = options.pricing.appliedTags();
  Change change = analyseChange(repository, commits, request, options.failOn, remote.diff);
  if (options.pricing)
    addPrices(options.pricing, change);
  const Report introduced = introducedBy(change);
  const std::string scope = scopeOf(request, repository.root());
  const bool fails = std::ranges::any_of(introduced.findings, [&](const Finding& it) {
    return change.head->analysis().fails(it, options.failOn);
  });
  const std::string job = scope.empty() ? "all" : llvm::utohexstr(llvm::xxHash64(scope), true);
  const Subject subject{target, change, job, scope, remote.pull.filesUrl, fails};
  out << rendered(options, change, introduced, repository.root(), log) << std::flush;
  for (const std::string& remark : change.remarks)
    log.say(remark);
  for (const std::string& line : silencingInLog(change))
    log.say(line);
  log.say(verdictOf(subject));

  bool isPosted = false;
  const Diff& shown = remote.diff ? *remote.diff : change.diff;
  if (options.isDryRun && (!remote.isCurrent || target.token.empty()))
    publish(subject, shown, *dryRun(nullptr, log), log);
  else if (remote.isCurrent && target.token.empty())
    log.say(concat("nothing is posted, since ", target.tokenVariable(), " is not set"));
  else if (remote.isCurrent)
    isPosted = publish(subject, shown, *forge, log);
  if (!isPosted && !options.isDryRun && !target.isGitLab())
    publishInJob(subject, introduced, repository.root(), options.format != "github", log);
  return fails;
}

} // namespace durable::review
