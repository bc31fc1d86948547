#pragma once

#include <ctime>
#include <optional>
#include <string>

/// Times are seconds since 1970, and are written in UTC.
namespace durable::usage {

constexpr std::time_t secondsPerHour = 3600;

/// "2026-12-29T14:00:00Z".
std::string timestamp(std::time_t time);
/// "2026-12-29 14:00 UTC".
std::string describeTime(std::time_t time);
std::optional<std::time_t> readTimestamp(const std::string& text);
/// "Tue, 29 Dec 2026 14:00:00 GMT".
std::optional<std::time_t> readHttpDate(const std::string& text);

} // namespace durable::usage
