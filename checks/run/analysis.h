#pragma once

#include "checks/project/deploys/applied_tags.h"
#include "checks/report/baseline.h"
#include "checks/run/settings_tree.h"

namespace durable {

class Base;
class Deploy;
class Manifest;
class Runner;

/// What a front end asks for. Paths may be relative to `workingFolder`.
struct Request {
  std::string workingFolder;
  /// Empty means the working folder.
  std::vector<std::string> paths;
  std::string config;
  std::string environment;
  /// Applied after each settings file's own.
  Selection selection;
  /// 0 means one per core.
  unsigned threads = 0;
  /// Work kept from an earlier run over the same project, if any.
  ProjectCache* cache = nullptr;
  /// Work kept on disk, if any. It is not used along with `cache`.
  std::shared_ptr<cache::Store> store;
  /// Used in place of those that the settings name. An empty one hides nothing.
  std::optional<Baseline> baseline;
  /// What is taken to be deployed. Without it, the rules on deploys have only `appliedTags` to go by.
  std::shared_ptr<Base> base;
  std::shared_ptr<const AppliedTags> appliedTags;
};

struct Summary {
  size_t workers = 0;
  size_t classes = 0;
  size_t files = 0;
  size_t suppressed = 0;
  /// Findings that the baseline hides.
  size_t baselined = 0;
};

/// A project together with its settings. Findings point into it, so it must outlive them.
class Analysis {
public:
  /// Discovers and traces. Throws `UsageError` if the request cannot be carried out.
  Analysis(llvm::vfs::FileSystem& fileSystem, Request request, RuleList rules);
  ~Analysis();

  const Project& project() const { return *project_; }
  /// The main settings, those that hold for a file, and all that are in use.
  const FolderSettings& settings() const { return settings_->main(); }
  const FolderSettings& settingsOf(std::string_view file) const { return settings_->of(file); }
  const std::vector<const FolderSettings*>& allSettings() const { return allSettings_; }
  /// Whether it fails the run, by the level that is given or else by the settings of its file.
  bool fails(const Finding& finding, const std::optional<FailOn>& given = std::nullopt) const;
  const Request& request() const { return request_; }
  /// All that there are, selected or not.
  RuleList rules() const { return rules_; }
  /// Whether its rule compares two revisions, so that no single one has it.
  bool isOfDeploy(const Finding& finding) const;
  const Baseline& baseline() const { return baseline_; }
  /// Those of the other settings. They hide findings too, but only a run in their own folder updates them.
  const std::vector<Baseline>& otherBaselines() const { return otherBaselines_; }
  /// The classes and Workers that have to do with the requested paths.
  std::vector<const DurableClass*> classes() const;
  std::vector<const Worker*> workers() const;
  /// The path as reports show it: relative to the working folder.
  std::string display(std::string_view path) const;
  /// Whether its place or a step of its evidence is in the requested paths.
  bool isAskedAbout(const Finding& finding) const;
  /// With part of the deployment left out, a suppression or a baseline entry that matches nothing may be
  /// needed by the part that was not judged.
  bool judgesEveryDeployment() const { return request_.environment.empty() && request_.config.empty(); }

  struct Report {
    /// Filtered, and sorted by place.
    std::vector<Finding> findings;
    Summary summary;
    BaselineOutcome baseline;
    /// Those that the baseline hides.
    std::vector<Finding> hidden;
    /// The comments that turn rules off, anywhere, and the requested findings that they hide.
    std::vector<Suppression> suppressions;
    std::vector<Finding> suppressed;
    /// What deploying it over the base does, with the manifest that this points into. Null if nothing.
    std::shared_ptr<const Manifest> manifest;
    std::shared_ptr<const Deploy> deploy;
    /// The rules on deploys that were selected and had something to judge, but no base.
    std::vector<std::string> rulesNotRun;
  };
  /// Runs the selected rules, and leaves out what is suppressed or in the baseline.
  Report check() const;

private:
  void applySettingsInUse(ProjectOptions& options, Files& files);
  std::vector<Suppression> readAllSuppressions(const std::vector<Finding>& findings) const;
  void judgeDeploy(Report& report, const Runner& runner) const;
  void suppress(Report& report, const Runner& runner) const;
  Summary summarize() const;

  Request request_;
  RuleList rules_;
  std::unique_ptr<SettingsTree> settings_;
  std::vector<const FolderSettings*> allSettings_;
  /// Those that any of the settings select.
  std::vector<const Rule*> selected_;
  Baseline baseline_;
  std::vector<Baseline> otherBaselines_;
  /// Null if the request brings one.
  std::unique_ptr<ProjectCache> ownCache_;
  std::unique_ptr<Project> project_;
};
using Report = Analysis::Report;

} // namespace durable
