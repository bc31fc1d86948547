#include "tools/cli/options.h"

namespace durable::cli {

void addLsp(CLI::App& /*app*/, Host& /*host*/, ExitStatus& /*status*/) {}

} // namespace durable::cli
