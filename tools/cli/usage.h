#pragma once

#include "tools/cli/commands.h"

#include <map>

namespace durable::cli {

struct UsageOptions {
  Request request;
  std::string format = "text";
  std::string hours = "24";
  std::string saveFile;
  std::string fromFile;
  /// By option, and empty unless it was given.
  std::map<std::string, std::string> thresholds;
};

/// The option of each threshold, and its line of the help.
std::vector<std::pair<std::string, std::string>> thresholdOptions();
ExitStatus runUsage(UsageOptions options, Host& host);

} // namespace durable::cli
