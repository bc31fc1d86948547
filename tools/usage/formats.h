#pragma once

#include "tools/lib/output/blocks.h"
#include "tools/usage/assessment.h"

namespace durable::usage {

/// For the terminal and for Markdown.
std::vector<output::Block> outlineOf(const Assessment& assessment);
std::string json(const Assessment& assessment);

/// Sections for any report. The first says where what is deployed differs from the configs.
void addDeployed(const std::vector<LiveWorker>& workers, output::Page& page);
/// What each of the repository's classes cost.
void addBills(const Snapshot& snapshot, output::Page& page);

} // namespace durable::usage
