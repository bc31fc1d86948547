#pragma once

#include "checks/report/rule.h"

#include <string>

namespace durable::output {

/// The rule's page, to be shown away from the manual. A link to another page would lead nowhere there, so it
/// becomes words that say where to look.
std::string standalonePage(const Rule& rule);

} // namespace durable::output
