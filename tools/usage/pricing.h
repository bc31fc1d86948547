#pragma once

#include "checks/run/analysis.h"

namespace durable::usage {

struct Snapshot;

/// What turns the cost of one object into the user's own: real usage, or else a number of objects.
struct Pricing {
  std::shared_ptr<const Snapshot> snapshot;
  std::optional<double> objects;

  explicit operator bool() const { return snapshot || objects; }
  /// Sets the bill or the number of objects in the findings' costs. No figure that a baseline holds changes.
  void apply(const Analysis& analysis, std::vector<Finding>& findings) const;
  /// The same, and dearest first.
  Report priced(const Analysis& analysis, Report report) const;
  /// Null unless the snapshot lists the account's Workers.
  std::shared_ptr<const AppliedTags> appliedTags() const;
  /// What the user should know about the snapshot, as sentences.
  std::vector<std::string> remarks(const Analysis& analysis) const;
};

/// For a stable sort, after `Pricing::apply`.
bool isDearer(const Finding& a, const Finding& b);

} // namespace durable::usage
