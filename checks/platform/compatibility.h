#pragma once

#include "parsers/config/wrangler.h"

/// The compatibility dates and flags that change how Durable Objects behave.
namespace durable::compatibility {

/// Source: workerd 1.20261211.1. From this date, pending work keeps an object from being evicted.
constexpr std::string_view keepAliveDate = "2026-10-01";
constexpr std::string_view keepAliveFlag = "durable_object_io_tasks_prevent_eviction";
constexpr std::string_view keepAliveOptOutFlag = "durable_object_io_tasks_do_not_prevent_eviction";

/// `YYYY-MM-DD`. Such dates compare as text.
bool isDate(std::string_view text);
/// The same, with a month and a day that the runtime takes. It does not count the days of a month.
bool isCalendarDate(std::string_view text);
/// The latest date that a Worker can have today, in UTC. A clock that is behind does not bring it forward.
std::string latestDate();

enum class KeepAlive : uint8_t {
  On,
  OptedOut,
  /// The date is before the change, or there is none.
  Off,
  /// The date is malformed or a placeholder.
  Unknown,
};
KeepAlive keepAliveIn(const config::Environment& environment);

constexpr std::string_view deleteAllDate = "2026-02-24";
constexpr std::string_view deleteAllFlag = "delete_all_deletes_alarm";
/// True if the date is not known.
bool deleteAllDeletesAlarm(const config::Environment& environment);

} // namespace durable::compatibility
