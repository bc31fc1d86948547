#include "checks/trace/effort.h"

#include <utility>

namespace durable {

void Effort::refuse() {
  throw Exceeded(std::exchange(hasGivenUp_, true));
}

} // namespace durable
