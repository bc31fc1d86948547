#pragma once

#include "tools/audit/audit.h"
#include "tools/lib/output/terminal.h"

namespace durable::audit {

std::string text(const Audit& audit, output::Painter paint);
/// With each Worker's wake graph.
std::string markdown(const Audit& audit);
std::string json(const Audit& audit);

} // namespace durable::audit
