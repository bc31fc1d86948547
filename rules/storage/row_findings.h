#pragma once

#include "checks/report/rule.h"
#include "checks/storage/collections.h"

/// What the rules about rows say alike.
namespace durable::rules {

/// The cost of going through a collection, `rowsEach` times for each row that it holds.
Cost costOfRows(const Context& context, const DurableClass& type, const storage::Heat& heat, double rowsEach,
                bool areWritten = false);
/// The way to `at`, and then what makes the collection grow.
Story storyOfRows(const storage::Heat& heat, Location at, std::string what,
                  const storage::Collection& collection);
/// "; it may stay small, as …", or nothing.
std::string doubtIn(std::string_view doubt);
/// Keeps `unbounded-growth` from saying again that the collection grows.
void overruleGrowth(Finding& finding, const DurableClass& type, const storage::Collection& collection);
/// The last step of the path, or the call that gives its key to a helper with other callers too.
Location placeOfAccess(const DurableClass& type, const Path& path);
/// Where an addition to a collection is written.
Location placeOfAddition(const DurableClass& type, const Step& addition);

} // namespace durable::rules
