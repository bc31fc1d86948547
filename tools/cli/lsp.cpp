#include "rules/rules.h"
#include "tools/cli/options.h"
#include "tools/lsp/server.h"

#include <CLI/CLI.hpp>

namespace durable::cli {

void addLsp(CLI::App& app, Host& host, ExitStatus& status) {
  const auto selection = std::make_shared<Selection>();
  CLI::App& command = *app.add_subcommand("lsp", "Serve findings to an editor, on standard input and output");
  addSelectionOptions(command, *selection);
  command.add_flag("--stdio")->description("Has no effect; some editors pass it");
  command.callback([selection, &host, &status] {
    // A mistyped rule is refused now rather than in each folder.
    selectRules(rules::all(), {selection.get()});
    // The protocol wants 1 from a server that ends without `shutdown`.
    const bool wasShutDown = lsp::serve(*lsp::inboxOfStandardInput(), host.out, host.fileSystem, *selection);
    status = wasShutDown ? Clean : static_cast<ExitStatus>(1);
  });
}

} // namespace durable::cli
