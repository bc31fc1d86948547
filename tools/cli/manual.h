#pragma once

#include "tools/cli/commands.h"

namespace durable::cli {

ExitStatus listRules(Host& host);
ExitStatus explain(const std::string& rule, Host& host);

} // namespace durable::cli
