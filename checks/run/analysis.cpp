#include "checks/run/analysis.h"

#include "checks/files/parallel.h"
#include "checks/files/paths.h"
#include "checks/project/deploys/deploy.h"
#include "checks/project/project_cache.h"
#include "checks/report/overlap.h"
#include "checks/report/undeployed.h"
#include "checks/run/base.h"
#include "checks/run/baselining.h"
#include "checks/run/runner.h"
#include "parsers/text.h"

#include <iterator>
#include <utility>

namespace durable {
namespace {

std::vector<std::string> rootsOf(Files& files, const std::vector<std::string>& named,
                                 const std::string& workingFolder) {
  std::set<std::string> candidates;
  for (const std::string& path : named)
    candidates.insert(projectRoot(files, path, workingFolder));
  std::vector<std::string> roots;
  for (const std::string& root : candidates)
    if (std::ranges::none_of(roots, [&](const std::string& outer) { return paths::isWithin(root, outer); }))
      roots.push_back(root);
  return roots;
}

/// An edit there would be lost with the next install.
void dropFixesOfPackages(Finding& finding) {
  const auto isInstalled = [](const Edit& edit) { return contains(edit.at.file->path(), "/node_modules/"); };
  std::erase_if(finding.fixes, [&](const Fix& fix) { return std::ranges::any_of(fix.edits, isInstalled); });
}

} // namespace

Analysis::Analysis(llvm::vfs::FileSystem& fileSystem, Request request, RuleList rules)
    : request_(std::move(request)), rules_(rules) {
  Files files(fileSystem);
  const auto existing = [&](const std::string& given) {
    std::string path = paths::join(request_.workingFolder, given);
    if (!files.exists(path))
      throw UsageError(concat(ticked(given), " does not exist"));
    return path;
  };
  if (!request_.cache)
    ownCache_ = std::make_unique<ProjectCache>(fileSystem, ProjectCache::OneRun, request_.store);
  ProjectOptions options{.environment = request_.environment,
                         .threads = request_.threads,
                         .cache = request_.cache ? request_.cache : ownCache_.get()};
  for (const std::string& given : request_.paths.empty() ? std::vector<std::string>{"."} : request_.paths)
    options.paths.push_back(existing(given));
  if (!request_.config.empty()) {
    options.config = existing(request_.config);
    if (files.isFolder(options.config))
      throw UsageError(
          concat("--config needs a Wrangler config file, but ", ticked(request_.config), " is a folder"));
  }
  options.roots = rootsOf(files, options.paths, request_.workingFolder);
  const std::string root = projectRoot(files, options.paths[0], request_.workingFolder);
  settings_ = std::make_unique<SettingsTree>(fileSystem, options.cache->files(), options.paths, root, rules,
                                             request_.selection);
  options.excluded = [tree = settings_.get()](std::string_view folder) -> const IgnoreRules& {
    return tree->in(folder).excluded;
  };
  files.nameThrough(options.roots);
  for (std::string& path : options.paths)
    path = files.canonical(path);
  if (!options.config.empty())
    options.config = files.canonical(options.config);
  request_.workingFolder = files.canonical(request_.workingFolder);
  applySettingsInUse(options, files);
  // In an application with many routes, the traces of handlers would be most of the memory.
  if (options.cache->lifetime() == ProjectCache::OneRun)
    options.useHandlers = [this](const Project& project, const DurableClass& handlers) {
      Runner(project, *settings_, selected_).findingsOf(handlers);
    };
  project_ = std::make_unique<Project>(std::move(options));

  const std::set<std::string>& known = project_->environmentNames();
  if (!request_.environment.empty() && !known.contains(request_.environment))
    throw UsageError(concat("no Wrangler config has an environment named ", ticked(request_.environment),
                            suggestion(request_.environment, {known.begin(), known.end()})));
}

Analysis::~Analysis() = default;

/// A file means the same to all who import it, so the lists of packages hold for the whole run.
void Analysis::applySettingsInUse(ProjectOptions& options, Files& files) {
  allSettings_ = settings_->inUse(options.cache->inventory(options));
  std::ranges::copy_if(rules_, std::back_inserter(selected_), [&](const Rule* rule) {
    return std::ranges::any_of(allSettings_,
                               [&](const FolderSettings* it) { return it->selects(rule->name); });
  });
  std::set<std::string> baselines{""};
  for (const FolderSettings* own : allSettings_) {
    std::ranges::copy(own->packagesToRead, std::back_inserter(options.packagesToRead));
    std::ranges::copy(own->remotePackages, std::back_inserter(options.remotePackages));
    if (!request_.baseline && baselines.insert(own->baseline).second)
      (own == &settings() ? baseline_ : otherBaselines_.emplace_back()) = readBaseline(files, own->baseline);
  }
  if (request_.baseline)
    baseline_ = *request_.baseline;
}

bool Analysis::fails(const Finding& finding, const std::optional<FailOn>& given) const {
  const FailOn failOn = given.value_or(settingsOf(finding.at.file->path()).failOn);
  return failOn && finding.severity >= *failOn;
}

std::string Analysis::display(std::string_view path) const {
  return paths::relative(path, request_.workingFolder);
}

std::vector<const DurableClass*> Analysis::classes() const {
  std::vector<const DurableClass*> related;
  for (const auto& type : project_->classes())
    if (std::ranges::any_of(type->files(),
                            [&](const SourceFile* it) { return project_->isAskedAbout(it->path()); }) ||
        std::ranges::any_of(type->hostings,
                            [&](const Hosting* it) { return project_->isAskedAbout(it->worker->path()); }))
      related.push_back(type.get());
  return related;
}

std::vector<const Worker*> Analysis::workers() const {
  std::set<const Worker*> hosts;
  for (const DurableClass* type : classes())
    for (const Hosting* hosting : type->hostings)
      hosts.insert(hosting->worker);
  std::vector<const Worker*> related;
  for (const Worker& worker : project_->workers())
    if (hosts.contains(&worker) || project_->isAskedAbout(worker.path()))
      related.push_back(&worker);
  return related;
}

std::vector<Suppression> Analysis::readAllSuppressions(const std::vector<Finding>& findings) const {
  std::set<std::string> scripts(project_->scriptsWithSuppressions().begin(),
                                project_->scriptsWithSuppressions().end());
  std::vector<Suppression> suppressions;
  std::set<const SourceFile*> sqlFiles;
  for (const Finding& finding : findings)
    if (ir::isScriptPath(finding.at.file->path()))
      scripts.insert(finding.at.file->path());
    else if (finding.at.file->path().ends_with(".sql") && sqlFiles.insert(finding.at.file).second)
      std::ranges::move(readSqlSuppressions(*finding.at.file), std::back_inserter(suppressions));
  for (const std::string& path : scripts) {
    const ir::Module& module = project_->files().module(path);
    std::ranges::move(readSuppressions(*module.file, module.comments), std::back_inserter(suppressions));
  }
  for (const Worker& worker : project_->workers())
    std::ranges::move(readSuppressions(*worker.config->file, worker.config->document.comments),
                      std::back_inserter(suppressions));
  return suppressions;
}

bool Analysis::isOfDeploy(const Finding& finding) const {
  return ruleNamed(rules_, finding.rule).checkDeploy != nullptr;
}

void Analysis::judgeDeploy(Report& report, const Runner& runner) const {
  std::vector<std::string> names;
  for (const Rule* rule : selected_)
    if (rule->checkDeploy)
      names.emplace_back(rule->name);
  if (names.empty())
    return;
  Base* base = request_.base.get();
  report.manifest = std::make_shared<Manifest>(*project_);
  const bool isAffected = base && report.manifest->dependsOn(base->changed);
  const Manifest* before = isAffected ? base->manifestFor(*this) : nullptr;
  if ((!base || !base->failure().empty()) &&
      std::ranges::any_of(workers(), [](const Worker* it) { return !it->hostings.empty(); }))
    report.rulesNotRun = std::move(names);
  // The account may be behind even where the code is the same.
  if (!before && !request_.appliedTags)
    return;
  // So that whether a class passes its limit here does not depend on which answers about it were saved.
  if (ownCache_)
    for (const auto& type : project_->classes()) {
      type->startWork();
      type->forgetFacts();
    }
  static const ChangedFiles none;
  report.deploy = std::make_shared<Deploy>(before ? *before : *report.manifest, *report.manifest,
                                           before ? base->changed : none, request_.appliedTags.get());
  std::ranges::move(runner.judge(*report.deploy), std::back_inserter(report.findings));
}

/// Sets the suppressed findings aside, and adds those about the suppressions themselves.
void Analysis::suppress(Report& report, const Runner& runner) const {
  std::vector<Suppression> suppressions = readAllSuppressions(report.findings);
  const SuppressionIndex index(suppressions);
  std::set<const Suppression*> used;
  for (const Finding& finding : report.findings)
    for (const Suppression* suppression : index.covering(finding))
      used.insert(suppression);
  std::vector<Finding> ofComments;
  for (const Suppression& it : suppressions) {
    const RuleList selected = settingsOf(it.at.file->path()).selected;
    runner.judge({it, used.contains(&it), rules_, judgesEveryDeployment() ? selected : RuleList()},
                 ofComments);
  }
  mergeDuplicates(ofComments);
  dropOverruled(report.findings);
  std::ranges::move(ofComments, std::back_inserter(report.findings));

  for (Finding& finding : std::exchange(report.findings, {})) {
    const std::string& path = finding.at.file->path();
    if (!settingsOf(path).selects(finding.rule))
      continue;
    const auto mayHide = [&](const Suppression* it) {
      return !it->reason.empty() || !ruleNamed(rules_, finding.rule).needsReason;
    };
    // Or a comment could excuse itself from giving a reason.
    if (std::ranges::none_of(index.covering(finding), mayHide) || finding.rule == "unexplained-suppression")
      report.findings.push_back(std::move(finding));
    else if (isAskedAbout(finding))
      report.suppressed.push_back(std::move(finding));
  }
  report.summary.suppressed = std::ranges::count_if(
      report.suppressed, [&](const Finding& it) { return project_->isAskedAbout(it.at.file->path()); });
  report.suppressions = std::move(suppressions);
}

bool Analysis::isAskedAbout(const Finding& finding) const {
  const auto holds = [&](const auto& part) { return project_->isAskedAbout(part.at.file->path()); };
  return holds(finding) || std::ranges::any_of(finding.evidence, holds);
}

Summary Analysis::summarize() const {
  const std::vector<const DurableClass*> related = classes();
  std::set<const SourceFile*> scripts;
  for (const DurableClass* type : related)
    scripts.insert(type->files().begin(), type->files().end());
  const size_t configs = workers().size();
  return {configs, related.size(), scripts.size() + configs};
}

Report Analysis::check() const {
  const Runner runner(*project_, *settings_, selected_);
  Report report{runner.judgeProject(), summarize()};
  onLargeStack([&] { judgeDeploy(report, runner); });
  std::vector<Finding>& findings = report.findings;
  std::erase_if(findings,
                [&](const Finding& it) { return !settingsOf(it.at.file->path()).selects(it.rule); });
  std::ranges::for_each(findings, dropFixesOfPackages);
  onLargeStack([&] { softenUndeployed(*project_, findings); });
  mergeDuplicates(findings);
  onLargeStack([&] { suppress(report, runner); });
  for (std::vector<Finding>* list : {&findings, &report.suppressed}) {
    sortByPlace(*list);
    assignFingerprints(*project_, *list);
    std::erase_if(*list, [&](const Finding& it) {
      return isExcluded(project_->options().excluded, it.at.file->path());
    });
  }
  applyBaselines(*this, report);
  dropOutspoken(findings);
  for (std::vector<Finding>* list : {&findings, &report.hidden, &report.suppressed}) {
    std::erase_if(*list, [&](const Finding& finding) { return !isAskedAbout(finding); });
    for (Finding& finding : *list) {
      const Settings& own = settingsOf(finding.at.file->path());
      if (const auto rule = own.rules.find(finding.rule); rule != own.rules.end())
        finding.severity = rule->second.severity.value_or(finding.severity);
    }
  }
  report.summary.baselined = report.hidden.size();
  return report;
}

} // namespace durable
