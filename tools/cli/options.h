#pragma once

#include "tools/cli/commands.h"

namespace CLI {
class App;
} // namespace CLI

/// Declares the commands and their options. A command stores its exit status when it has run.
namespace durable::cli {

/// The options that say which project to read.
void addProjectOptions(CLI::App& command, Request& request);
/// `--select`, `--extend-select` and `--ignore`.
void addSelectionOptions(CLI::App& command, Selection& selection);

void addCheck(CLI::App& app, Host& host, ExitStatus& status);
void addManual(CLI::App& app, Host& host, ExitStatus& status);
void addGraph(CLI::App& app, Host& host, ExitStatus& status);
void addAudit(CLI::App& app, Host& host, ExitStatus& status);
void addInit(CLI::App& app, Host& host, ExitStatus& status);
void addReview(CLI::App& app, Host& host, ExitStatus& status);
void addLsp(CLI::App& app, Host& host, ExitStatus& status);

} // namespace durable::cli
