#include "tools/cli/fix.h"

namespace durable::cli {

void addFixOptions(CLI::App& /*command*/, FixOptions& /*options*/) {}

} // namespace durable::cli
