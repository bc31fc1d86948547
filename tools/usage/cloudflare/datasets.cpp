#include "tools/usage/cloudflare/datasets.h"

namespace durable::usage::datasets {
namespace {

template <double Figures::*Member>
void count(Row& row, double amount) {
  row.figures.*Member = amount;
}

template <double Figures::*Member>
void microseconds(Row& row, double amount) {
  row.figures.*Member = amount / 1e6;
}

/// Sums are already scaled by it. The periodic dataset has gained it since the schema was published.
constexpr Field sampling{"avg", "sampleInterval", [](Row& row, double it) { row.sampleInterval = it; }};
constexpr Field bytes{"max", "storedBytes", [](Row& row, double it) { row.storedBytes = it; }};

} // namespace

const Dataset& periodic() {
  static const Dataset dataset{"durableObjectsPeriodicGroups",
                               {{"sum", "activeTime", microseconds<&Figures::residentSeconds>},
                                {"sum", "duration", count<&Figures::gigabyteSeconds>},
                                {"sum", "rowsRead", count<&Figures::rowsRead>},
                                {"sum", "rowsWritten", count<&Figures::rowsWritten>},
                                {"sum", "storageReadUnits", count<&Figures::readUnits>},
                                {"sum", "storageWriteUnits", count<&Figures::writeUnits>},
                                {"sum", "storageDeletes", count<&Figures::deletes>},
                                {"sum", "inboundWebsocketMsgCount", count<&Figures::socketMessages>},
                                sampling}};
  return dataset;
}

const Dataset& invocations() {
  static const Dataset dataset{
      "durableObjectsInvocationsAdaptiveGroups",
      {{"sum", "requests", [](Row& row, double it) { row.figures.requests[row.kind] = it; }},
       {"sum", "wallTime", microseconds<&Figures::workSeconds>},
       sampling}};
  return dataset;
}

const Dataset& sqlStorage() {
  static const Dataset dataset{"durableObjectsSqlStorageGroups", {bytes}};
  return dataset;
}

const Dataset& keyValueStorage() {
  static const Dataset dataset{"durableObjectsStorageGroups", {bytes}};
  return dataset;
}

} // namespace durable::usage::datasets
