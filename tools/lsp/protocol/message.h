#pragma once

#include "tools/lsp/protocol/framing.h"

#include <memory>
#include <nlohmann/json_fwd.hpp>
#include <stdexcept>

namespace durable::lsp {

using Json = nlohmann::json;

/// From JSON-RPC 2.0 and LSP 3.17.
enum class ErrorCode : int {
  ParseError = -32700,
  InvalidRequest = -32600,
  MethodNotFound = -32601,
  InvalidParams = -32602,
  ServerNotInitialized = -32002,
  RequestCancelled = -32800,
  ServerCancelled = -32802,
};

class ProtocolError : public std::runtime_error {
public:
  ProtocolError(ErrorCode code, const std::string& message) : std::runtime_error(message), code(code) {}
  ErrorCode code;
};

/// A request or a notification.
struct Message {
  /// As JSON. Empty for a notification.
  std::string id;
  std::string method;
  std::shared_ptr<const Json> params;
  /// The answer, if the message is not to be acted on.
  std::optional<ProtocolError> refusal;

  /// The id of the request that this message calls off, or nothing.
  std::string cancelledId() const;
};

/// Nothing for a response: the server has no use for the answers to its requests.
std::optional<Message> readMessage(Frame frame);

std::string responseText(const Message& request, const Json& result);
std::string errorText(const Message& request, const ProtocolError& error);
/// A notification, unless it has an id.
std::string callText(std::string_view method, const Json& params, std::optional<int> id = {});
/// Invalid UTF-8 is replaced.
std::string serialized(const Json& value);

} // namespace durable::lsp
