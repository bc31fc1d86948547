#pragma once

#include "tools/lsp/protocol/message.h"
#include "tools/lsp/workspace/workspace.h"

/// What the server knows, in the protocol's shapes. The workspace must be fresh.
namespace durable::lsp {

/// What the client says it can do.
struct Client {
  bool offersUtf8 = false;
  /// It asks for diagnostics, and can be told to ask again.
  bool pulls = false;
  bool watchesFiles = false;
  bool rendersMarkdown = false;
  bool takesActions = false;
  bool checksVersions = false;
};

Client clientOf(const Json& initializeParams);
Json initializeResult(const Client& client);
Json watcherRegistration();

Point pointFrom(const Json& position);
Range rangeFrom(const Json& range);
/// The path of the `textDocument` of some parameters. Empty if it is not a file.
std::string pathFrom(const Json& params);

Json diagnosticsIn(const Workspace& workspace, std::string_view path);
Json hoverResult(const Workspace& workspace, const Client& client, const Json& params);
Json codeActionResult(const Workspace& workspace, const Client& client, const Json& params);
Json wakeGraphResult(const Workspace& workspace, const Client& client, const Json& params);

} // namespace durable::lsp
