#include "tools/cli/options.h"

namespace durable::cli {

void addReview(CLI::App& /*app*/, Host& /*host*/, ExitStatus& /*status*/) {}

} // namespace durable::cli
