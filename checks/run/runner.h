#pragma once

#include "checks/report/settings.h"

namespace durable {

/// Runs some rules over a project, and reuses the findings of earlier runs that still hold.
class Runner {
public:
  Runner(const Project& project, const Settings& settings, RuleList rules);

  /// The findings of every class, every Worker and the project as a whole, as the rules gave them.
  std::vector<Finding> judgeProject() const;
  void judge(const UnusedSuppression& unused, std::vector<Finding>& findings) const;

private:
  std::vector<Finding> findingsOf(const DurableClass& type) const;
  /// One thread at a time. A Worker's rules may look only at the classes that it hosts and those in its
  /// folder.
  std::vector<Finding> findingsOf(const Worker& worker) const;
  template <typename Subject>
  void apply(void (*Rule::*check)(const Subject&, Context&), const Subject& subject,
             std::vector<Finding>& findings) const;

  const Project& project_;
  RuleList rules_;
  /// One for each rule.
  std::vector<RuleSettings> settings_;
};

} // namespace durable
