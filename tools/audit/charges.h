#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace durable::audit {

/// How long pending work holds an object in memory.
enum class Residence : uint8_t { WindowADay, WindowAnHour, Always };

/// The duration that some objects are billed for, at list prices.
struct Charge {
  std::string_view key;
  std::string_view wording;
  double gigabyteSecondsPerDay;
  double gigabyteSecondsPerMonth;
  /// 1 is all of it.
  double shareOfFreeAllowance;
  double shareOfPaidAllowance;
  double dollarsPerMonthBeyondAllowance;
};

Charge chargeFor(Residence residence, double objects);
double dollarsPerResidentHour(double objects);

inline constexpr std::array<Residence, 3> residences{Residence::WindowADay, Residence::WindowAnHour,
                                                     Residence::Always};

} // namespace durable::audit
