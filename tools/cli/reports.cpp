#include "tools/cli/options.h"

namespace durable::cli {

void addReports(CLI::App& /*app*/, Host& /*host*/, ExitStatus& /*status*/) {}

} // namespace durable::cli
