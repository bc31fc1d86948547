#include "tools/cli/lsp.h"

#include "rules/rules.h"
#include "tools/lsp/server.h"

namespace durable::cli {

ExitStatus runLsp(const Selection& selection, Host& host) {
  // A mistyped rule is refused now rather than in each folder.
  selectRules(rules::all(), {&selection});
  // The protocol wants 1 from a server that ends without `shutdown`.
  const bool wasShutDown = lsp::serve(*lsp::inboxOfStandardInput(), host.out, host.fileSystem, selection);
  return wasShutDown ? Clean : static_cast<ExitStatus>(1);
}

} // namespace durable::cli
