#include "checks/run/analysis.h"

#include "checks/files/parallel.h"
#include "checks/files/paths.h"
#include "checks/report/overlap.h"
#include "checks/report/undeployed.h"
#include "checks/run/baselining.h"
#include "checks/run/runner.h"
#include "parsers/text.h"

#include <iterator>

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

/// The deepest folder that holds all the paths, but no folder above `root`.
std::string_view commonFolder(Files& files, const std::vector<std::string>& named, std::string_view root) {
  std::string_view folder = files.isFolder(named[0]) ? named[0] : paths::parent(named[0]);
  while (folder.size() > root.size() &&
         !std::ranges::all_of(named, [&](const std::string& path) { return paths::isWithin(path, folder); }))
    folder = paths::parent(folder);
  return folder;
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
  ProjectOptions options{
      .environment = request_.environment, .threads = request_.threads, .cache = request_.cache};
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
  settings_ = readSettings(files, commonFolder(files, options.paths, root), root, rules);
  selected_ = selectRules(rules, {&settings_.selection, &request_.selection});
  if (request_.baseline)
    baseline_ = *request_.baseline;
  else if (!settings_.baseline.empty())
    baseline_ = readBaseline(files, settings_.baseline);
  options.excluded = settings_.excluded;
  files.nameThrough(options.roots);
  for (std::string& path : options.paths)
    path = files.canonical(path);
  if (!options.config.empty())
    options.config = files.canonical(options.config);
  request_.workingFolder = files.canonical(request_.workingFolder);
  project_ = std::make_unique<Project>(fileSystem, std::move(options));

  const std::set<std::string>& known = project_->environmentNames();
  if (!request_.environment.empty() && !known.contains(request_.environment))
    throw UsageError(concat("no Wrangler config has an environment named ", ticked(request_.environment),
                            suggestion(request_.environment, {known.begin(), known.end()})));
}

std::string Analysis::display(std::string_view path) const {
  return paths::relative(path, request_.workingFolder);
}

std::vector<const DurableClass*> Analysis::classes() const {
  std::vector<const DurableClass*> related;
  for (const auto& type : project_->classes())
    if (std::ranges::any_of(type->modules(),
                            [&](const ir::Module* it) { return project_->isAskedAbout(it->file->path()); }) ||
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

/// Removes the suppressed findings, adds those about unused suppressions, and returns how many were removed.
size_t Analysis::suppress(std::vector<Finding>& findings, const Runner& runner, RuleList selected) const {
  std::set<std::string> scripts(project_->scriptsWithSuppressions().begin(),
                                project_->scriptsWithSuppressions().end());
  for (const Finding& finding : findings)
    if (ir::isScriptPath(finding.at.file->path()))
      scripts.insert(finding.at.file->path());
  std::vector<Suppression> suppressions;
  for (const std::string& path : scripts) {
    const ir::Module& module = project_->files().module(path);
    std::ranges::move(readSuppressions(*module.file, module.comments), std::back_inserter(suppressions));
  }
  for (const Worker& worker : project_->workers())
    std::ranges::move(readSuppressions(*worker.config->file, worker.config->document.comments),
                      std::back_inserter(suppressions));

  const SuppressionIndex index(suppressions);
  std::set<const Suppression*> used;
  for (const Finding& finding : findings)
    for (const Suppression* suppression : index.covering(finding))
      used.insert(suppression);
  std::vector<Finding> unused;
  for (const Suppression& suppression : suppressions)
    if (!suppression.isBroad && !used.contains(&suppression))
      runner.judge({suppression, rules_, judgesEveryDeployment() ? selected : RuleList()}, unused);
  dropOverruled(findings);
  std::ranges::move(unused, std::back_inserter(findings));

  size_t removed = 0;
  std::erase_if(findings, [&](const Finding& finding) {
    const bool isCovered = !index.covering(finding).empty();
    removed += isCovered && project_->isAskedAbout(finding.at.file->path()) ? 1 : 0;
    return isCovered;
  });
  return removed;
}

bool Analysis::isAskedAbout(const Finding& finding) const {
  const auto holds = [&](const auto& part) { return project_->isAskedAbout(part.at.file->path()); };
  return holds(finding) || std::ranges::any_of(finding.evidence, holds);
}

Summary Analysis::summarize() const {
  const std::vector<const DurableClass*> related = classes();
  std::set<const ir::Module*> modules;
  for (const DurableClass* type : related)
    modules.insert(type->modules().begin(), type->modules().end());
  const size_t configs = workers().size();
  return {configs, related.size(), modules.size() + configs};
}

Report Analysis::check(RuleList selected) const {
  const Runner runner(*project_, settings_, selected);
  Report report{runner.judgeProject(), summarize()};
  std::vector<Finding>& findings = report.findings;
  onLargeStack([&] { softenUndeployed(*project_, findings); });
  mergeDuplicates(findings);
  onLargeStack([&] { report.summary.suppressed = suppress(findings, runner, selected); });
  sortByPlace(findings);
  assignFingerprints(*project_, findings);
  std::erase_if(findings, [&](const Finding& finding) {
    return settings_.excluded.ignoresFileOrParent(finding.at.file->path());
  });
  if (!baseline_.path.empty())
    applyBaseline(*this, selected, report);
  for (std::vector<Finding>* list : {&findings, &report.hidden}) {
    std::erase_if(*list, [&](const Finding& finding) { return !isAskedAbout(finding); });
    for (Finding& finding : *list)
      if (const auto own = settings_.rules.find(finding.rule);
          own != settings_.rules.end() && own->second.severity)
        finding.severity = *own->second.severity;
  }
  report.summary.baselined = report.hidden.size();
  return report;
}

} // namespace durable
