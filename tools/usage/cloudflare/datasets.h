#pragma once

#include "tools/usage/figures.h"

#include <ctime>
#include <vector>

namespace durable::usage {

/// One group of a dataset. What was not selected is empty.
struct Row {
  std::string namespaceId;
  std::time_t hour = 0;
  std::string kind = "unknown";
  Figures figures;
  double storedBytes = 0;
  double sampleInterval = 1;
};

struct Field {
  /// `sum`, `max` or `avg`.
  const char* group;
  const char* name;
  void (*store)(Row&, double);
};

struct Dataset {
  const char* name;
  /// It is of no use without the first. Any other is left out if the account lacks it.
  std::vector<Field> fields;
};

/// Source: the GraphQL schema in cloudflare/cloudflare-prometheus-exporter, of 2025-12-09.
namespace datasets {

/// Duration, storage operations and messages.
const Dataset& periodic();
const Dataset& invocations();
const Dataset& sqlStorage();
/// It has no namespaces.
const Dataset& keyValueStorage();

} // namespace datasets

} // namespace durable::usage
