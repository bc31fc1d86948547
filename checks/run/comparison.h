#pragma once

#include "checks/project/deploys/changed_files.h"
#include "checks/run/analysis.h"

#include <cstdint>
#include <functional>

namespace durable {

/// What a change does to the findings. Each list is sorted by place.
struct FindingChanges {
  /// Of the head: those that are new, or worse than they were.
  std::vector<const Finding*> introduced;
  /// Of the base.
  std::vector<const Finding*> fixed;
  /// Of the head: those that its baseline hides, and the base's did not.
  std::vector<const Finding*> baselined;
  /// The same for its suppressions.
  std::vector<const Finding*> suppressed;
};

/// Compares the reports of two revisions. The message of a finding that is introduced by becoming worse is
/// made to say how. `silenced` are findings of the head's code that its settings hide, and so were not fixed.
FindingChanges compare(const Project& base, const Report& before, const Project& head, Report& after,
                       const ChangedFiles& changed, const std::vector<Finding>& silenced = {});

/// Keeps the findings that a change answers for: those of its deploy, those that lie or have evidence in a
/// changed file, and those of at least `least` that it introduces. If the request's base cannot be analysed
/// they all count as new, and the reason is returned.
std::string keepFindingsOfChange(const Analysis& head, Report& report, const ChangedFiles& changed,
                                 Severity least);

/// For when there is no base: a finding is new if it lies on a changed line, or some of its evidence starts
/// on one. `isChanged` is asked about a range of lines.
FindingChanges compareByLines(const Report& report,
                              const std::function<bool(const SourceFile&, uint32_t, uint32_t)>& isChanged);

} // namespace durable
