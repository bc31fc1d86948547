#pragma once

#include "checks/facts/paths.h"

/// What keeps count of the tries of some work, and so can bring them to an end.
namespace durable {

/// Whether the condition orders something by size, other than a collection's length, or matches a count.
bool comparesAmount(const DurableClass& type, const Guard& guard);

/// The step changes rows of a table, and none of those that the path has found waiting there.
bool sparesWaitingRows(const Path& again, const Step& step);

/// What can end the tries that a path makes.
struct TryLimit {
  /// A count or a deadline that outlasts a wake, or one that clients or another system keep.
  bool lasts = false;
  /// Failing that, a count in a field.
  const Place* inMemory = nullptr;
};

TryLimit limitOn(const DurableClass& type, const Occurrence& again);

} // namespace durable
