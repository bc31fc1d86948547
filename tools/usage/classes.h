#pragma once

#include "checks/run/analysis.h"
#include "tools/usage/snapshot.h"

namespace durable::usage {

/// A namespace, and what the repository knows of it.
struct Instance {
  const Namespace* space;
  /// Null if the repository has no code for it.
  const Hosting* hosting = nullptr;
  /// The name of the preview that it belongs to, if any.
  std::string preview;
  /// No config has its Worker's name, but one has a part of it and hosts such a class, as after a deploy
  /// with `--name`.
  bool isGuessed = false;
  Figures total;
  /// In the whole period.
  Charges charges;

  /// False if the finding is limited to other environments.
  bool runs(const Finding& finding) const;
};

/// One class, in all the environments and previews that it is deployed to.
struct ClassUsage {
  enum class Code : uint8_t {
    Analysed,
    /// A config hosts it, but it is a framework's own or could not be read.
    Unread,
    /// It is outside the paths, config or environment that were named.
    NotAskedAbout,
    None,
  };

  /// Empty if the account's list lacks its namespace.
  std::string name;
  Code code = Code::None;
  /// Dearest first, and never empty.
  std::vector<Instance> instances;
  Figures total;
  std::optional<double> storedBytes;
  Charges charges;

  /// Null unless its code was read.
  const DurableClass* type() const;
  /// Of all its namespaces.
  Figures in(int hour) const;
};

/// Every namespace of the account, by class and dearest first. The result points into both arguments.
std::vector<ClassUsage> classesOf(const Snapshot& snapshot, const Analysis& analysis);
/// For each class, the findings that are in its code and in an environment that it is deployed to.
std::vector<std::vector<const Finding*>> findingsIn(const std::vector<ClassUsage>& classes,
                                                    const std::vector<Finding>& findings);

} // namespace durable::usage
