#pragma once

#include "checks/platform/flags.h"
#include "checks/project/project.h"

#include <map>

namespace durable::audit {

/// A flag that the move turns on in one environment.
struct FlagChange : CompatibilityFlag {
  /// Empty if none is published.
  std::string_view meaning;
  /// False if it is for another language, or for a product that the config does not use.
  bool applies = true;
  /// The Worker's own code that it may change: the first place in each file.
  std::vector<Location> places;
};

/// Searches each script once for each flag, however many Workers import it.
class FlagFinder {
public:
  FlagFinder(const Project& project, std::string targetDate)
      : project_(project), targetDate_(std::move(targetDate)) {}

  /// Earliest first.
  std::vector<FlagChange> changesIn(const Worker& worker, const config::Environment& environment);

private:
  const std::vector<Location>& placesFrom(const std::string& main, std::string_view signs);

  const Project& project_;
  std::string targetDate_;
  /// Each by a script's path: what it imports, what was found in all that, and what in itself.
  std::map<std::string, std::vector<const SourceFile*>> scripts_;
  std::map<std::pair<std::string, std::string_view>, std::vector<Location>> places_;
  std::map<std::pair<const SourceFile*, std::string_view>, Location> firstPlaces_;
};

} // namespace durable::audit
