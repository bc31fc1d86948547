#pragma once

#include "checks/run/settings_tree.h"

namespace durable {

/// One way in which settings ask for less than they did.
struct Loosening {
  /// In the order in which they are tried as the reason that a finding went away.
  enum class Kind : uint8_t { RuleOff, Threshold, Severity, FailOn, Exclude, Packages, Other };

  Kind kind;
  /// Empty if it bears on every rule.
  std::string_view rule;
  /// "turns off `flat-retry`".
  std::string description;
  /// The one that was added to `exclude`, if any.
  std::string pattern;
};

/// A threshold counts whichever way it moves, since that differs from rule to rule.
std::vector<Loosening> looseningsBetween(const FolderSettings& before, const FolderSettings& after);

} // namespace durable
