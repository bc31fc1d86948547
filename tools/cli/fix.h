#pragma once

#include "tools/cli/options.h"

namespace durable::cli {

struct FixOptions {};

void addFixOptions(CLI::App& command, FixOptions& options);

} // namespace durable::cli
