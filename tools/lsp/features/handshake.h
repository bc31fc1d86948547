#pragma once

#include "tools/lsp/protocol/message.h"

/// What the client and the server agree on at the start.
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

/// Null where the path leads nowhere, since clients leave out or null what they lack.
const Json& lookUp(const Json& root, std::string_view dottedPath);

} // namespace durable::lsp
