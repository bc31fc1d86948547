#pragma once

#include "checks/report/fingerprints.h"

#include <array>

namespace durable {

/// A part of a finding's cost that can be compared over time, because no price goes into it.
struct CostFigure {
  /// As in a baseline and in the JSON report.
  std::string_view key;
  std::string_view unit;
  std::optional<double> Cost::*member;
  /// A finding that loses this figure may cost any amount.
  bool isBound;
};
constexpr std::array<CostFigure, 3> costFigures{{
    {"wakesPerDay", "wakes a day", &Cost::wakesPerDay, true},
    {"gigabyteSecondsPerMonth", "GB-s a month", &Cost::gigabyteSecondsPerMonth, false},
    {"gigabyteSecondsEach", "GB-s each time", &Cost::gigabyteSecondsEach, true},
}};

/// What is kept of a finding, in order to know it in another revision.
struct FindingRecord {
  Identity identity;
  Severity severity;
  /// One for each of `costFigures`.
  std::array<std::optional<double>, costFigures.size()> cost;

  bool hasCost() const;
  /// "2,880 wakes a day".
  std::string describeCost() const;
  auto operator<=>(const FindingRecord&) const = default;
};

/// Its path is absolute.
FindingRecord recordOf(const Project& project, const Finding& finding);
/// A figure as it is stored.
std::string formatFigure(double figure);

/// A clause that says how a finding has become graver, or ten times as costly. Empty if it has not.
std::string howItWorsened(const FindingRecord& then, const FindingRecord& now);

} // namespace durable
