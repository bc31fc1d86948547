#pragma once

#include "checks/run/comparison.h"

namespace durable {

/// A suppression of the head that is new, or that hides something new.
struct SuppressionChange {
  const Suppression* suppression;
  bool isNew;
  /// For an old one, only what it did not hide before.
  std::vector<const Finding*> hides;
};

/// Says whether the change adds a suppression. It may count the ones that it is asked about.
using IsNewSuppression = std::function<bool(const Suppression&)>;

/// One is old if the base has one to spare of the same rule and extent in that file.
IsNewSuppression isMissingFrom(const Report& before, const ChangedFiles& changed);

/// Sorted by place.
std::vector<SuppressionChange> suppressionChanges(const Analysis& head, const Report& after,
                                                  const FindingChanges& comparison,
                                                  const IsNewSuppression& isNew);

} // namespace durable
