#pragma once

#include "tools/cli/commands.h"

namespace durable::cli {

ExitStatus runLsp(const Selection& selection, Host& host);

} // namespace durable::cli
