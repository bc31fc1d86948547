#include "checks/platform/compatibility.h"

#include <algorithm>

namespace durable::compatibility {

bool isDate(std::string_view text) {
  return std::ranges::equal(text, std::string_view("0000-00-00"), [](char c, char shape) {
    return shape == '-' ? c == '-' : c >= '0' && c <= '9';
  });
}

KeepAlive keepAliveIn(const config::Environment& environment) {
  if (environment.flag(keepAliveOptOutFlag))
    return KeepAlive::OptedOut;
  if (environment.flag(keepAliveFlag))
    return KeepAlive::On;
  const config::Value& date = *environment.date;
  if (date && !isDate(date.text))
    return KeepAlive::Unknown;
  return date.text < keepAliveDate ? KeepAlive::Off : KeepAlive::On;
}

bool deleteAllDeletesAlarm(const config::Environment& environment) {
  const config::Value& date = *environment.date;
  const bool byDate = date && (!isDate(date.text) || date.text >= deleteAllDate);
  return environment.flag(deleteAllFlag) || (byDate && !environment.flag("delete_all_preserves_alarm"));
}

} // namespace durable::compatibility
