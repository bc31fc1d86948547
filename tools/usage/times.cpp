#include "tools/usage/times.h"

#include <array>

namespace durable::usage {
namespace {

constexpr const char* timestampFormat = "%Y-%m-%dT%H:%M:%SZ";

std::string formatTime(std::time_t time, const char* format) {
  std::tm parts{};
  std::array<char, 64> text{};
  gmtime_r(&time, &parts);
  return {text.data(), std::strftime(text.data(), text.size(), format, &parts)};
}

std::optional<std::time_t> parseTime(const std::string& text, const char* format) {
  std::tm parts{};
  const char* rest = strptime(text.c_str(), format, &parts);
  return rest && *rest == '\0' ? std::optional(timegm(&parts)) : std::nullopt;
}

} // namespace

std::string timestamp(std::time_t time) {
  return formatTime(time, timestampFormat);
}

std::string describeTime(std::time_t time) {
  return formatTime(time, "%Y-%m-%d %H:%M UTC");
}

std::optional<std::time_t> readTimestamp(const std::string& text) {
  return parseTime(text, timestampFormat);
}

std::optional<std::time_t> readHttpDate(const std::string& text) {
  return parseTime(text, "%a, %d %b %Y %H:%M:%S GMT");
}

} // namespace durable::usage
