#pragma once

#include "tools/usage/classes.h"

namespace durable::usage {

/// Each is for one hour.
struct Thresholds {
  /// Of the whole account.
  double objectHours = 500;
  /// Of a class that has next to no traffic.
  double alarms = 10'000;
  /// Time in memory, to time at work.
  double idleRatio = 100;
  double rowsPerRequest = 10'000;
  /// Cost, to that of the dearest earlier hour.
  double rise = 10;
  /// A month. No ratio counts while the charge that it is about is less, and no class is dear.
  double dollars = 50;
};

struct Runaway {
  /// As in the JSON report.
  std::string_view kind;
  /// The option that sets the threshold.
  std::string_view option;
  double threshold;
  /// Those that it is in, the largest share first.
  std::vector<const ClassUsage*> classes;
  /// Every hour that it was seen in.
  std::vector<int> hours;

  // The rest is about the worst of them.
  int worstHour = 0;
  std::vector<const Namespace*> namespaces;
  Figures figures;
  /// Sentences.
  std::string evidence;
};

struct Judgement {
  std::vector<Runaway> runaways;
  /// What could not be looked for, as clauses.
  std::vector<std::string> unjudged;
};

Judgement judge(const Snapshot& snapshot, const std::vector<ClassUsage>& classes,
                const Thresholds& thresholds);
/// "`Room`", or the namespace's id where the class has no name.
std::string nameOf(const ClassUsage& used);

} // namespace durable::usage
