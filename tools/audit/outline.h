#pragma once

#include "tools/audit/audit.h"
#include "tools/lib/output/blocks.h"

namespace durable::audit {

using output::Block, output::Page, output::tickedList;

std::vector<Block> outlineOf(const Audit& audit, bool withGraphs);

/// One table of the Workers and their advice, which fits a screen, and then the reasons.
void addOverview(const Audit& audit, Page& page);
/// Each flag that the move turns on for some Worker, once.
void addFlags(const Audit& audit, Page& page);

} // namespace durable::audit
