#pragma once

#include "tools/lsp/protocol/message.h"
#include "tools/lsp/workspace/workspace.h"

namespace durable::lsp {

/// Keeps the client's diagnostics in step with the workspace. A client that pulls does so for its open
/// documents; those of all other files are pushed. The workspace must be fresh.
class Publisher {
public:
  explicit Publisher(const Workspace& workspace) : workspace_(workspace) {}

  /// The parameters of the `publishDiagnostics` notifications that are due.
  Json takeUpdates(bool clientPulls);
  /// The answer to `textDocument/diagnostic`.
  Json pull(const Json& params);
  /// Whether the client holds a pulled report that is out of date, and has no edit to make it ask again.
  bool takeNeedToPull();

private:
  struct Sent {
    std::string uri;
    std::optional<int> version;
    std::string digest;

    bool operator==(const Sent&) const = default;
  };
  Sent describe(std::string_view path, const Json& diagnostics) const;

  const Workspace& workspace_;
  std::map<std::string, Sent> pushed_;
  std::map<std::string, Sent> pulled_;
};

} // namespace durable::lsp
