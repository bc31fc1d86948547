#include "checks/trace/step.h"

namespace durable {

Step* promisedStep(const Atom& atom) {
  return atom.kind == Atom::Kind::Pending || atom.kind == Atom::Kind::Client ? atom.step : nullptr;
}

bool isPromise(const Atom& atom) {
  return atom.kind == Atom::Kind::Pending || promisedStep(atom);
}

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
