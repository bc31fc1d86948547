#include "checks/platform/prices.h"

#include "parsers/text.h"

#include <array>
#include <llvm/ADT/StringExtras.h>
#include <sstream>

namespace durable {

namespace {

constexpr double wholeFrom = 1000;

std::string withDecimals(double amount, int decimals) {
  std::ostringstream digits;
  digits.precision(decimals);
  digits << std::fixed << amount;
  return digits.str();
}

} // namespace

std::string formatAmount(double amount) {
  if (amount < wholeFrom)
    return llvm::StringRef(withDecimals(amount, amount < 1 ? 2 : 1)).rtrim('0').rtrim('.').str();
  std::string digits = withDecimals(amount, 0);
  for (size_t end = digits.size(); end > 3; end -= 3)
    digits.insert(end - 3, ",");
  return digits;
}

std::string formatDollars(double dollars) {
  constexpr double cent = 0.01;
  return "$" + (dollars >= wholeFrom ? formatAmount(dollars)
                                     : withDecimals(dollars, dollars > 0 && dollars < cent ? 4 : 2));
}

std::string Bill::describe() const {
  return concat(classes == 1 ? "its class" : concat("its ", std::to_string(classes), " classes"), " cost ",
                formatDollars(dollars), " in ", period, ", or ", formatDollars(dollarsPerMonth), " a month");
}

Cost Cost::resident() {
  const double used = prices::gigabyteSeconds(prices::secondsPerDay * prices::daysPerMonth);
  return {
      .gigabyteSecondsPerMonth = used,
      .dollarsPerMonth = used * prices::perGigabyteSecond,
      .assumptions = {
          "the object stays in memory all month, as it does while a client is connected or events arrive"}};
}

Cost Cost::waking(std::optional<double> periodMilliseconds) {
  if (!periodMilliseconds || *periodMilliseconds <= 0)
    return {.assumptions = {periodMilliseconds ? "it fires again as soon as the handler ends"
                                               : "the period is not a constant"}};
  const double wakes = prices::secondsPerDay * 1000 / *periodMilliseconds;
  return {.wakesPerDay = wakes,
          .dollarsPerMonth = wakes * prices::daysPerMonth * (prices::perRequest + prices::perRowWritten),
          .assumptions = {"each wake is one request and one row written",
                          concat("duration is unknown, and adds up to ",
                                 formatDollars(*resident().dollarsPerMonth),
                                 " if the handler keeps the object busy")}};
}

Cost Cost::holding(double seconds) {
  return {.gigabyteSecondsEach = prices::gigabyteSeconds(std::min(seconds, prices::keepAliveWindowSeconds)),
          .assumptions = {"the object would otherwise be idle",
                          "keep-alive is on, which holds it for at most 15 minutes"}};
}

Cost Cost::ofRows(double rowsEach, bool areWritten, std::optional<double> periodMilliseconds) {
  const double kept = areWritten ? 1000 : 100'000;
  const double runs =
      periodMilliseconds ? prices::secondsPerDay * prices::daysPerMonth * 1000 / *periodMilliseconds : 10'000;
  const double dollars = runs * kept * rowsEach * (areWritten ? prices::perRowWritten : prices::perRowRead);
  return {.growth = concat(
              formatAmount(rowsEach), rowsEach == 1 ? " row " : " rows ", areWritten ? "written" : "read",
              " per run for each row kept; at ", formatAmount(kept), " rows, ", formatDollars(dollars),
              periodMilliseconds ? " per object per month" : concat(" per ", formatAmount(runs), " runs")),
          .assumptions = {periodMilliseconds ? concat("it runs every ", describeDuration(*periodMilliseconds))
                                             : "how often it runs is not known"}};
}

double Cost::weight() const {
  return bill ? bill->dollarsPerMonth : dollarsPerMonth.value_or(0) * objects.value_or(1);
}

std::string Cost::summary() const {
  std::vector<std::string> figures;
  if (wakesPerDay)
    figures.push_back(formatAmount(*wakesPerDay) + " wakes a day");
  if (gigabyteSecondsPerMonth)
    figures.push_back(formatAmount(*gigabyteSecondsPerMonth) + " GB-s");
  if (dollarsPerMonth)
    figures.push_back(concat(gigabyteSecondsPerMonth ? "" : "at least ", formatDollars(*dollarsPerMonth),
                             " per object per month"));
  if (gigabyteSecondsEach)
    figures.push_back(concat(formatAmount(*gigabyteSecondsEach), " GB-s (",
                             formatDollars(*gigabyteSecondsEach * prices::perGigabyteSecond), ") each time"));
  if (!growth.empty())
    figures.push_back(growth);
  if (figures.empty())
    return bill ? bill->describe() : "unknown";
  std::string text = listed(figures);
  if (objects && (dollarsPerMonth || gigabyteSecondsEach))
    text += concat(", so ",
                   formatDollars(*objects * dollarsPerMonth.value_or(gigabyteSecondsEach.value_or(0) *
                                                                     prices::perGigabyteSecond)),
                   dollarsPerMonth ? " a month for " : " if it happens once in each of ",
                   formatAmount(*objects), *objects == 1 ? " object" : " objects");
  return bill ? concat(bill->describe(), "; estimated at ", text) : text;
}

std::string Cost::describe() const {
  return concat(summary(), assumptions.empty() ? "" : concat(" (", llvm::join(assumptions, "; "), ")"),
                multipliers.empty() ? "" : concat("; multiplied by ", listed(multipliers)));
}

std::string describeDuration(double milliseconds) {
  constexpr std::array<std::pair<double, const char*>, 4> units{
      {{86'400'000, "d"}, {3'600'000, "h"}, {60'000, "min"}, {1000, "s"}}};
  for (const auto& [size, unit] : units)
    if (milliseconds >= size)
      return concat(formatAmount(milliseconds / size), " ", unit);
  return formatAmount(milliseconds) + " ms";
}

} // namespace durable
