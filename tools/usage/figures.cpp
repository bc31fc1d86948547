#include "tools/usage/figures.h"

#include "checks/platform/prices.h"
#include "tools/usage/times.h"

namespace durable::usage {
namespace {

constexpr double hoursPerMonth = prices::daysPerMonth * prices::secondsPerDay / secondsPerHour;

} // namespace

Figures& Figures::operator+=(const Figures& more) {
  for (const FigureKey& figure : figureKeys)
    this->*figure.member += more.*figure.member;
  for (const auto& [kind, count] : more.requests)
    requests[kind] += count;
  return *this;
}

double Figures::objectHours() const {
  return residentSeconds / secondsPerHour;
}

double Figures::requestsOf(const std::string& kind) const {
  const auto found = requests.find(kind);
  return found == requests.end() ? 0 : found->second;
}

double Figures::events() const {
  double total = socketMessages;
  for (const auto& [kind, count] : requests)
    total += count;
  return total;
}

Charges chargesOf(const Figures& figures) {
  const double messages = figures.socketMessages + figures.requestsOf("hibernation");
  return {.duration = figures.gigabyteSeconds * prices::perGigabyteSecond,
          .requests =
              (figures.events() - messages + messages / prices::messagesPerRequest) * prices::perRequest,
          .reads = figures.rowsRead * prices::perRowRead + figures.readUnits * prices::perReadUnit,
          .writes = figures.rowsWritten * prices::perRowWritten + figures.writeUnits * prices::perWriteUnit +
                    figures.deletes * prices::perDelete};
}

double dollarsToStore(double bytes, int hours) {
  return bytes / 1e9 * prices::perGigabyteMonth * hours / hoursPerMonth;
}

double perMonth(double dollars, int hours) {
  return dollars / hours * hoursPerMonth;
}

} // namespace durable::usage
