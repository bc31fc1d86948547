#include "checks/trace/step.h"

namespace durable {

bool Step::isIn(const Loop& wanted) const {
  for (const Loop* enclosing = loop; enclosing; enclosing = enclosing->outer)
    if (enclosing == &wanted)
      return true;
  return false;
}

bool Step::isInCatch() const {
  return findGuard([](const Guard& guard) { return guard.isCatch(); }) != nullptr;
}

} // namespace durable
