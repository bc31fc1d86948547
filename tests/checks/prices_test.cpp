#include "checks/platform/prices.h"

#include <gtest/gtest.h>

namespace durable {
namespace {

TEST(Prices, OneFullWindowIs115GigabyteSeconds) {
  EXPECT_EQ(Cost::holding(15 * 60).summary(), "115.2 GB-s ($0.0014) each time");
}

TEST(Prices, ALongerTimerHoldsTheObjectForOneWindow) {
  EXPECT_EQ(Cost::holding(3600).gigabyteSecondsEach, Cost::holding(15 * 60).gigabyteSecondsEach);
}

TEST(Prices, SixteenThousandResidentObjectsCost92DollarsAnHour) {
  EXPECT_EQ(formatDollars(prices::gigabyteSeconds(3600, 16'000) * prices::perGigabyteSecond), "$92.16");
  EXPECT_EQ(Cost::resident().summary(), "331,776 GB-s and $4.15 per object per month");
}

TEST(Prices, AWakeIsARequestAndARowWritten) {
  EXPECT_EQ(Cost::waking(1000).summary(), "86,400 wakes a day and at least $2.98 per object per month");
}

TEST(Prices, AnUnknownPeriodIsNotGuessed) {
  EXPECT_EQ(Cost::waking(std::nullopt).describe(), "unknown (the period is not a constant)");
}

} // namespace
} // namespace durable
