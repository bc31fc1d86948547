#include "tools/cli/fix.h"

namespace durable::cli {

void addFixOptions(CLI::App& /*command*/, FixOptions& /*options*/) {}

bool runFixes(const FixOptions& /*options*/, const std::function<Checked()>& /*checkAgain*/,
              Checked& /*checked*/, Host& /*host*/) {
  return true;
}

} // namespace durable::cli
