#pragma once

#include "checks/report/settings.h"

namespace durable::rules {

/// Every rule.
RuleList all();
/// The rule's page of the manual, in Markdown.
std::string_view pageOf(const Rule& rule);

} // namespace durable::rules
