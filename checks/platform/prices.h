#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace durable {

/// Cloudflare's list prices for Durable Objects, in US dollars.
namespace prices {

/// Source: the Durable Objects pricing page, as of this date.
constexpr std::string_view asOf = "2026-12-25";
/// Duration is billed at 128 MB, whatever is used.
constexpr double gigabytesPerObject = 0.128;
constexpr double perGigabyteSecond = 12.50 / 1e6;
/// An alarm is billed as a request, and setting it as a row written.
constexpr double perRequest = 0.15 / 1e6;
constexpr double perRowWritten = 1.00 / 1e6;
constexpr double perRowRead = 0.001 / 1e6;
/// Incoming WebSocket messages are billed as fewer requests.
constexpr double messagesPerRequest = 20;
/// The key-value backend counts in units of 4 KB.
constexpr double perReadUnit = 0.20 / 1e6;
constexpr double perWriteUnit = 1.00 / 1e6;
constexpr double perDelete = 1.00 / 1e6;
constexpr double perGigabyteMonth = 0.20;

struct Allowance {
  double gigabyteSeconds;
};
constexpr Allowance freePerDay{13'000};
constexpr Allowance paidPerMonth{400'000};

constexpr double secondsPerDay = 86'400;
constexpr double daysPerMonth = 30;
/// After this long an idle object hibernates and loses its fields.
constexpr double hibernationSeconds = 10;
/// How long one pending operation keeps an object alive.
constexpr double keepAliveWindowSeconds = 15 * 60;

constexpr double gigabyteSeconds(double seconds, double objects = 1) {
  return seconds * objects * gigabytesPerObject;
}

} // namespace prices

/// What the class that holds a fault has really used, at list prices. The fault may be any share of it.
struct Bill {
  double dollars = 0;
  /// At that rate.
  double dollarsPerMonth = 0;
  /// "the 24 hours to 2026-12-29 14:00 UTC".
  std::string period;
  /// Several if the fault is in code that they share.
  size_t classes = 1;

  std::string describe() const;
};

/// What a fault costs for one object, at list prices beyond the plan's allowance. A figure that is absent
/// is unknown.
struct Cost {
  std::optional<double> wakesPerDay;
  std::optional<double> gigabyteSecondsPerMonth;
  /// The sum of the parts that are known.
  std::optional<double> dollarsPerMonth;
  /// For a fault that costs something each time it happens, at a rate that depends on traffic.
  std::optional<double> gigabyteSecondsEach;
  /// For a fault whose cost rises with the rows that are kept: by how much, as a phrase.
  std::string growth;
  std::vector<std::string> assumptions;
  /// Population, environments and previews.
  std::vector<std::string> multipliers;
  /// The class is known to have a single object.
  bool isSingleton = false;
  /// How many objects the user says there are. The figures above stay those of one.
  std::optional<double> objects;
  std::optional<Bill> bill;

  /// The object never hibernates.
  static Cost resident();
  /// The object is woken once in each period, if that is known.
  static Cost waking(std::optional<double> periodMilliseconds);
  /// Each occurrence holds the object for this long.
  static Cost holding(double seconds);
  /// Each run reads or writes this many rows for each one that is kept.
  static Cost ofRows(double rowsEach, bool areWritten, std::optional<double> periodMilliseconds);

  /// Dollars a month to order findings by: the bill if there is one, or else the estimate for all objects.
  double weight() const;
  /// The figures, as a phrase.
  std::string summary() const;
  /// The figures, the assumptions and the multipliers, as one line.
  std::string describe() const;
};

/// "16,000", "115.2".
std::string formatAmount(double amount);
/// "30 s", "5 min", "2 h".
std::string describeDuration(double milliseconds);
/// "$4.15", "$0.0003".
std::string formatDollars(double dollars);

} // namespace durable
