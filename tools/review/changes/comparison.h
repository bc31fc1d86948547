#pragma once

#include "tools/review/changes/diff.h"
#include "tools/review/changes/revision.h"

namespace durable::review {

/// What a change does to the findings. Each list is sorted by place.
struct Comparison {
  /// Of the head: those that are new, or graver than they were.
  std::vector<const Finding*> introduced;
  /// Of the base.
  std::vector<const Finding*> fixed;
};

/// Pairs the findings of two commits. One that only moved, or whose file or method was renamed, is neither
/// new nor fixed.
Comparison compare(const Revision& base, const Revision& head, const Diff& diff);
/// For when there is no base: a finding is new if it lies on a changed line, or some of its evidence does.
Comparison compareByLines(const Revision& head, const Diff& diff);

} // namespace durable::review
