#pragma once

#include "checks/storage/heat.h"

namespace durable::storage {

/// A list or a map that is held in one field or one stored value, and that events add to without end.
struct HeldList {
  const Place* place;
  std::vector<const Step*> additions;
  /// The write that stores all of it as one value, and a way to it from an addition if there is one.
  Occurrence save;
  /// The many items that it is cut down to. Zero if it is not cut.
  double cap = 0;
  /// A caller can take items out of it.
  bool isManaged = false;
  /// Why it may stay small, as a clause. Empty if nothing suggests that.
  std::string doubt;

  std::string name() const {
    return place->member == place->key ? std::string(place->key) : place->describe();
  }
};

const std::vector<HeldList>& heldListsOf(const DurableClass& type);

/// The origins of a value, and of what is inside it.
std::vector<Origins> originsWithin(const Value& value);

} // namespace durable::storage
