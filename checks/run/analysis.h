#pragma once

#include "checks/report/baseline.h"
#include "checks/report/settings.h"

namespace durable {

class Runner;

/// What a front end asks for. Paths may be relative to `workingFolder`.
struct Request {
  std::string workingFolder;
  /// Empty means the working folder.
  std::vector<std::string> paths;
  std::string config;
  std::string environment;
  /// Applied after the settings file's own.
  Selection selection;
  /// 0 means one per core.
  unsigned threads = 0;
  /// Work kept from an earlier run over the same project, if any.
  ProjectCache* cache = nullptr;
  /// Used in place of the one that the settings name. An empty one hides nothing.
  std::optional<Baseline> baseline;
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

  const Project& project() const { return *project_; }
  const Settings& settings() const { return settings_; }
  const Request& request() const { return request_; }
  /// All that there are, selected or not.
  RuleList rules() const { return rules_; }
  const Baseline& baseline() const { return baseline_; }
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
  };
  /// Runs the selected rules, and leaves out what is suppressed or in the baseline.
  Report check() const { return check(selected_); }
  Report check(RuleList selected) const;

private:
  size_t suppress(std::vector<Finding>& findings, const Runner& runner, RuleList selected) const;
  Summary summarize() const;

  Request request_;
  RuleList rules_;
  Settings settings_;
  Baseline baseline_;
  std::vector<const Rule*> selected_;
  std::unique_ptr<Project> project_;
};
using Report = Analysis::Report;

} // namespace durable
