#pragma once

#include <array>
#include <map>
#include <string>

namespace durable::usage {

/// What some objects used in some time.
struct Figures {
  /// In memory, and unable to hibernate.
  double residentSeconds = 0;
  /// The same as it is billed, weighted by memory.
  double gigabyteSeconds = 0;
  /// The wall time of the requests and alarms.
  double workSeconds = 0;
  double rowsRead = 0;
  double rowsWritten = 0;
  double readUnits = 0;
  double writeUnits = 0;
  double deletes = 0;
  /// Received on sockets that do not hibernate. The others' messages are requests.
  double socketMessages = 0;
  /// By Cloudflare's name for the kind, which is `http`, `jsrpc`, `alarm` or `hibernation` so far.
  std::map<std::string, double> requests;

  Figures& operator+=(const Figures& more);
  double objectHours() const;
  double requestsOf(const std::string& kind) const;
  /// Requests of all kinds, and messages.
  double events() const;
};

struct FigureKey {
  const char* key;
  double Figures::*member;
};
constexpr std::array<FigureKey, 9> figureKeys{{
    {"residentSeconds", &Figures::residentSeconds},
    {"gbSeconds", &Figures::gigabyteSeconds},
    {"workSeconds", &Figures::workSeconds},
    {"rowsRead", &Figures::rowsRead},
    {"rowsWritten", &Figures::rowsWritten},
    {"readUnits", &Figures::readUnits},
    {"writeUnits", &Figures::writeUnits},
    {"deletes", &Figures::deletes},
    {"socketMessages", &Figures::socketMessages},
}};

/// Dollars at list prices, with no allowance taken off.
struct Charges {
  double duration = 0;
  double requests = 0;
  double reads = 0;
  double writes = 0;
  double storage = 0;

  double total() const { return duration + requests + reads + writes + storage; }
};

Charges chargesOf(const Figures& figures);
double dollarsToStore(double bytes, int hours);
/// What a month would cost at the rate of those hours.
double perMonth(double dollars, int hours = 1);

} // namespace durable::usage
