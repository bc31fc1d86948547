#pragma once

#include "tools/cli/commands.h"

namespace durable::cli {

ExitStatus listRules(const std::string& format, Host& host);
ExitStatus explain(const std::string& rule, Host& host);

} // namespace durable::cli
