#pragma once

#include "checks/project/project.h"
#include "checks/report/story.h"
#include "checks/report/suppressions.h"

namespace durable {

/// A number that a rule judges by, and that `durable-tidy.toml` can set.
struct Threshold {
  std::string_view name;
  double value;
};

class Context;
class Deploy;
struct Rule;
using RuleList = std::span<const Rule* const>;

/// A suppression, and what became of it.
struct SuppressionUse {
  const Suppression& suppression;
  /// It covers a finding.
  bool isUsed;
  RuleList allRules;
  /// Those that have judged all the code that it could be about.
  RuleList rulesThatRan;
};

/// A pure function from the facts to findings. A rule sets whichever of the checks it needs.
struct Rule {
  std::string_view name;
  /// One line, for the list of rules.
  std::string_view summary;
  /// The gravest that its findings can be.
  Severity severity = Severity::Warning;
  /// It runs only when it is selected.
  bool optIn = false;
  /// Only a suppression that gives a reason hides its findings.
  bool needsReason = false;
  std::vector<Threshold> thresholds;
  /// Runs on many classes at once, so it must not look at any other class.
  void (*checkClass)(const DurableClass&, Context&) = nullptr;
  /// The same for the handlers in a plain Worker's script.
  void (*checkHandlers)(const DurableClass&, Context&) = nullptr;
  void (*checkWorker)(const Worker&, Context&) = nullptr;
  void (*checkProject)(const Project&, Context&) = nullptr;
  /// Runs only where there is a base to compare with. Its findings and their evidence lie in the head.
  void (*checkDeploy)(const Deploy&, Context&) = nullptr;
  void (*checkSuppression)(const SuppressionUse&, Context&) = nullptr;
};

/// The thresholds of a rule that asks what a job is, followed by any of its own.
std::vector<Threshold> jobThresholds(std::initializer_list<Threshold> own = {});

/// What a running rule can ask for, and where its findings go.
class Context {
public:
  Context(const Project& project, const Rule& rule, const std::vector<Threshold>& thresholds,
          std::vector<Finding>& findings)
      : project_(project), rule_(rule), thresholds_(thresholds), findings_(findings) {}

  const Project& project() const { return project_; }
  double threshold(std::string_view name) const;
  /// A threshold that is set in seconds.
  double milliseconds(std::string_view name) const { return threshold(name) * 1000; }
  JobLimits jobLimits() const;
  void report(Finding finding);

private:
  const Project& project_;
  const Rule& rule_;
  const std::vector<Threshold>& thresholds_;
  std::vector<Finding>& findings_;
};

/// How findings name an environment.
std::string environmentName(const config::Environment& environment);

} // namespace durable
