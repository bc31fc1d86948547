#pragma once

#include "tools/cli/commands.h"

namespace durable::cli {

struct GraphOptions {
  Request request;
  std::string format = "mermaid";
  std::string className;
  bool onlyLoops = false;
  bool isDetailed = false;
};

ExitStatus runGraph(const GraphOptions& options, Host& host);

} // namespace durable::cli
