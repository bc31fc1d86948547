#include "checks/platform/cron.h"

#include <gtest/gtest.h>

namespace durable {
namespace {

TEST(Cron, GivesTheMeanPeriod) {
  const std::vector<std::pair<std::string_view, double>> minutes{
      {"* * * * *", 1},          {"*/15 * * * *", 15},    {"0,30 9-14 * * *", 120}, {"@daily", 1440},
      {"0 7 * * MON-fri", 2016}, {"0 0 * * 0,7", 10'080}, {"*/30 * * * * *", 0.5}};
  for (const auto& [expression, period] : minutes)
    EXPECT_NEAR(periodOfCron(expression).value_or(0) / 60'000, period, 0.001) << expression;
}

TEST(Cron, GivesNothingForWhatItDoesNotUnderstand) {
  for (const char* expression :
       {"", "soon", "* * * *", "*/0 * * * *", "99 * * * *", "5-1 * * * *", "0 0 L * *"})
    EXPECT_FALSE(periodOfCron(expression)) << expression;
}

} // namespace
} // namespace durable
