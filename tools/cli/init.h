#pragma once

#include "tools/cli/commands.h"

namespace durable::cli {

struct InitOptions {
  std::string manager;
  /// Empty means whichever copy of the program is installed.
  std::string program;
  bool baseline = false;
  bool noBaseline = false;
};

ExitStatus runInit(const InitOptions& options, Host& host);

} // namespace durable::cli
