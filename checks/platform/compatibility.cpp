#include "checks/platform/compatibility.h"

#include "checks/platform/flags.h"

#include <algorithm>
#include <ctime>

namespace durable::compatibility {

bool isDate(std::string_view text) {
  return std::ranges::equal(text, std::string_view("0000-00-00"), [](char c, char shape) {
    return shape == '-' ? c == '-' : c >= '0' && c <= '9';
  });
}

bool isCalendarDate(std::string_view text) {
  const auto isBetween = [&](size_t at, std::string_view least, std::string_view most) {
    return least <= text.substr(at, least.size()) && text.substr(at, least.size()) <= most;
  };
  return isDate(text) && isBetween(0, "2000", "2999") && isBetween(5, "01", "12") && isBetween(8, "01", "31");
}

std::string latestDate() {
  const std::time_t now = std::time(nullptr);
  std::tm utc{};
  std::array<char, sizeof "YYYY-MM-DD"> today{};
  const size_t length = std::strftime(today.data(), today.size(), "%F", gmtime_r(&now, &utc));
  return std::string(std::max(std::string_view(today.data(), length), newestSupportedDate()));
}

KeepAlive keepAliveIn(const config::Environment& environment) {
  if (environment.flag(keepAliveOptOutFlag))
    return KeepAlive::OptedOut;
  if (environment.flag(keepAliveFlag))
    return KeepAlive::On;
  const config::Value& date = *environment.date;
  if ((date && !isDate(date.text)) || environment.flags->unknownPart())
    return KeepAlive::Unknown;
  return date.text < keepAliveDate ? KeepAlive::Off : KeepAlive::On;
}

bool deleteAllDeletesAlarm(const config::Environment& environment) {
  const config::Value& date = *environment.date;
  const bool byDate = date && (!isDate(date.text) || date.text >= deleteAllDate);
  return environment.flag(deleteAllFlag) || environment.flags->unknownPart() ||
         (byDate && !environment.flag("delete_all_preserves_alarm"));
}

} // namespace durable::compatibility
