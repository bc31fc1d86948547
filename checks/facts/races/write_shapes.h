#pragma once

#include "checks/facts/cells.h"

/// What a write makes of the value that it replaces.
namespace durable {

/// It is the cell's old value with something added: an amount, or an item.
bool buildsOn(const Value& value, const Place& cell);
/// The members that the write works out from their own last values.
std::vector<Place> totalsOf(const Step& write);
/// The members that the write names, and gives what it read from them, changed or not.
std::vector<Place> membersWrittenBack(const Step& write);
/// The columns that the statement gives what it read from them, changed or not. A key is not among them.
std::vector<Place> columnsWrittenBack(const Step& write);
/// The flag that the step sets, by the name that tells it from others in its key or table, and its value.
std::optional<std::pair<std::string_view, bool>> flagSetBy(const DurableClass& type, const Step& write);
/// It replaces the whole value with one that it made from the old.
bool rewrites(const Step& write);
/// It puts a new record with an empty list in place of the old one, and only carries some members over.
bool startsAfresh(const Step& write);
/// It leaves the whole key, table or field with nothing in it.
bool empties(const Step& write);

} // namespace durable
