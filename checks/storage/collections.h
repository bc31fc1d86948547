#pragma once

#include "checks/storage/heat.h"
#include "checks/storage/model.h"

namespace durable::storage {

/// A table, or the keys that begin alike.
struct Collection {
  enum class Growth : uint8_t {
    /// Nothing adds under fresh keys.
    Bounded,
    /// Code that is not understood may remove from it.
    Unknown,
    /// It is capped or drained, or its rows expire within a day or after a time that is not known.
    Trimmed,
    /// Rows expire, but only after a day or more, or past a count of many thousands.
    KeptLong,
    Grows,
  };

  /// The table's name, or the pattern of the keys.
  std::string name;
  bool isTable = false;
  Growth growth = Growth::Bounded;
  /// The steps that add under fresh keys, and where the first is written.
  std::vector<const Step*> additions;
  Location addedAt;
  /// What trims it; or, if it grows, what removes a part of it on request.
  Location removedAt;
  /// For `KeptLong`: "after 7 d", "past 50,000".
  std::string kept;
  /// Why it may stay small although it is said to grow, as a clause. Empty if nothing suggests that.
  std::string doubt;

  /// Requests update its rows one by one.
  bool isEdited = false;

  /// The doubt, for a read with that heat. A table of things is seldom large enough for reads on request to
  /// cost, and nor is one that gains a row for each answer of a model.
  std::string doubtFor(const Heat& heat) const;
  /// "`events`", "the keys `event:*`".
  std::string describe() const;
  /// "row" or "key".
  std::string_view unit() const { return isTable ? "row" : "key"; }
};

/// Tables first, each kind by name.
const std::vector<Collection>& collectionsOf(const DurableClass& type);
const Collection* collectionOf(const DurableClass& type, const Table& table);
/// The keys that a `list` with no limit and no range gives all of. Empty for any other step.
std::vector<const Collection*> collectionsListedBy(const DurableClass& type, const Step& read);
/// The first of them that grows, or null.
const Collection* collectionListedBy(const DurableClass& type, const Step& read);

} // namespace durable::storage
