#pragma once

#include "tools/lsp/features/handshake.h"
#include "tools/lsp/workspace/workspace.h"

/// What the server knows, in the protocol's shapes. The workspace must be fresh.
namespace durable::lsp {

Point pointFrom(const Json& position);
Range rangeFrom(const Json& range);
/// The path of the `textDocument` of some parameters. Empty if it is not a file.
std::string pathFrom(const Json& params);

Json diagnosticsIn(const Workspace& workspace, std::string_view path);
Json hoverResult(const Workspace& workspace, const Client& client, const Json& params);
Json codeActionResult(const Workspace& workspace, const Client& client, const Json& params);
Json wakeGraphResult(const Workspace& workspace, const Client& client, const Json& params);

} // namespace durable::lsp
