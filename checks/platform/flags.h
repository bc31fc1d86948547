#pragma once

#include <array>
#include <span>
#include <string_view>
#include <vector>

/// The runtime's compatibility flags, from a table that tools/dev/flags/update.mjs generates.
namespace durable {

struct CompatibilityFlag {
  std::string_view name;
  /// Empty if it cannot be turned off.
  std::string_view disableName;
  /// From this date it is on for every Worker. Empty if no date turns it on alone.
  std::string_view date;
  /// From `impliedFrom`, it is also on wherever one of these is. Unused slots are empty.
  std::array<std::string_view, 2> impliedBy = {};
  std::string_view impliedFrom = {};
};

/// Every flag, in the runtime's order.
std::span<const CompatibilityFlag> compatibilityFlags();
/// The flag that this name turns on or off.
const CompatibilityFlag* findFlag(std::string_view name);
/// The known name that an unknown one is a slip for. Empty if it may as well be a newer flag.
std::string_view flagMisspeltAs(std::string_view typed);

/// What moving the date changes for a Worker whose `compatibility_flags` are `listed`: the flags that are off
/// at `fromDate` and on at `toDate`, earliest first. Each one's `date` is the day it turns on for this
/// Worker, which for an implied flag is no earlier than the flag that implies it. An empty `fromDate` is
/// before all.
std::vector<CompatibilityFlag> flagsTurningOn(std::string_view fromDate, std::string_view toDate,
                                              std::span<const std::string_view> listed = {});

/// The version of the `workerd` package that the table comes from.
std::string_view workerdVersion();
/// The newest date that this version accepts. For later dates the table may be incomplete.
std::string_view newestSupportedDate();

} // namespace durable
