#pragma once

#include "checks/run/settings_tree.h"

namespace durable {

/// Runs some rules over a project, and reuses the findings of earlier runs that still hold.
class Runner {
public:
  Runner(const Project& project, const SettingsTree& settings, RuleList rules)
      : project_(project), settings_(settings), rules_(rules) {}

  /// The findings of every class, every Worker and the project as a whole, as the rules gave them.
  std::vector<Finding> judgeProject() const;
  /// On a large stack. The project keeps them, for as long as they hold.
  std::vector<Finding> findingsOf(const DurableClass& type) const;
  /// On a large stack.
  std::vector<Finding> judge(const Deploy& deploy) const;
  void judge(const SuppressionUse& use, std::vector<Finding>& findings) const;

private:
  std::vector<Finding> judgeEverySubject() const;
  /// One thread at a time. A Worker's rules may look only at the classes that it hosts and those in its
  /// folder.
  std::vector<Finding> findingsOf(const Worker& worker) const;
  template <typename Subject>
  void apply(void (*Rule::*check)(const Subject&, Context&), const Subject& subject, const Settings& settings,
             std::vector<Finding>& findings) const;

  const Project& project_;
  const SettingsTree& settings_;
  RuleList rules_;
};

} // namespace durable
