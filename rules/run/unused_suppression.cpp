#include "checks/report/rule.h"

namespace durable::rules {

/// It has no check of its own: only the runner knows what the other rules found.
Rule unusedSuppression() {
  return {.name = "unused-suppression", .summary = "A suppression names no rule, or matches no finding."};
}

} // namespace durable::rules
