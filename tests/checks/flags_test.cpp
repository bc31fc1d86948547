#include "checks/platform/compatibility.h"
#include "checks/platform/flags.h"

#include <algorithm>
#include <gmock/gmock.h>
#include <map>

namespace durable {
namespace {

using namespace ::testing;

/// Each flag that turns on, and when.
std::map<std::string_view, std::string_view> turningOn(std::string_view from, std::string_view to,
                                                       const std::vector<std::string_view>& listed = {}) {
  std::map<std::string_view, std::string_view> dates;
  for (const CompatibilityFlag& flag : flagsTurningOn(from, to, listed))
    dates[flag.name] = flag.date;
  return dates;
}

TEST(Flags, AgreeWithTheKeepAliveConstants) {
  EXPECT_THAT(compatibilityFlags(),
              Contains(AllOf(Field(&CompatibilityFlag::name, compatibility::keepAliveFlag),
                             Field(&CompatibilityFlag::disableName, compatibility::keepAliveOptOutFlag),
                             Field(&CompatibilityFlag::date, compatibility::keepAliveDate))));
  EXPECT_TRUE(compatibility::isDate(newestSupportedDate()));
  EXPECT_GE(newestSupportedDate(), compatibility::keepAliveDate);
}

TEST(Flags, TurnOnAfterTheFirstDateAndUpToTheSecond) {
  const auto deletesAlarm = Contains(Pair("delete_all_deletes_alarm", "2026-02-24"));
  EXPECT_THAT(turningOn("2026-02-23", "2026-02-24"), deletesAlarm);
  EXPECT_THAT(turningOn("", "2026-02-24"), deletesAlarm);
  EXPECT_THAT(turningOn("2026-02-24", "2026-10-01"), Not(deletesAlarm));
  EXPECT_THAT(turningOn("2026-01-01", "2026-02-23"), Not(deletesAlarm));
  EXPECT_THAT(turningOn("2026-10-01", "2026-01-01"), IsEmpty());
}

TEST(Flags, ComeEarliestFirst) {
  EXPECT_TRUE(std::ranges::is_sorted(flagsTurningOn("", "2026-10-01"), {}, &CompatibilityFlag::date));
}

TEST(Flags, ThatAreListedOrOptedOutOfDoNotChange) {
  for (const std::string_view listed : {compatibility::keepAliveFlag, compatibility::keepAliveOptOutFlag})
    EXPECT_THAT(turningOn("2026-01-01", "2026-10-01", {listed}),
                Not(Contains(Key(compatibility::keepAliveFlag))));
}

TEST(Flags, ThatAreImpliedWaitForTheFlagThatImpliesThem) {
  const std::string_view server = "enable_nodejs_http_server_modules";
  EXPECT_THAT(turningOn("2025-01-01", "2026-10-01", {"nodejs_compat"}), Contains(Pair(server, "2025-09-01")));
  EXPECT_THAT(turningOn("2026-01-01", "2026-10-01", {"nodejs_compat"}), Not(Contains(Key(server))));
  // Unlisted, `nodejs_compat` comes with its own date, and brings the others along.
  EXPECT_THAT(turningOn("2026-01-01", "2026-10-01"), Contains(Pair(server, "2026-08-04")));
  for (const std::string_view optOut : {"no_nodejs_compat", "disable_nodejs_http_server_modules"})
    EXPECT_THAT(turningOn("", "2026-10-01", {optOut}), Not(Contains(Key(server))));
  EXPECT_THAT(turningOn("", "2026-10-01"), Not(Contains(Key("python_workflows"))));
}

} // namespace
} // namespace durable
