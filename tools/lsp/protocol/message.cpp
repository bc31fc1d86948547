#include "tools/lsp/protocol/message.h"

#include "parsers/text.h"

#include <llvm/ADT/StringRef.h>
#include <llvm/Support/ConvertUTF.h>
#include <nlohmann/json.hpp>

namespace durable::lsp {
namespace {

/// Whether `\uXXXX` is at that offset, with a value among the 1,024 from `first`.
bool isSurrogateAt(llvm::StringRef text, size_t at, unsigned first) {
  unsigned unit = 0;
  return text.substr(at, 2) == "\\u" && !text.substr(at + 2, 4).getAsInteger(16, unit) &&
         unit - first < 0x400;
}

/// Buffers can hold stray bytes and half a surrogate pair. Refusing the message for that would put the
/// server's copy out of step, so each gives way to a character of the same width.
void mendUnicode(std::string& text) {
  constexpr size_t escapeBytes = 6;
  constexpr unsigned high = 0xD800;
  constexpr unsigned low = 0xDC00;
  const auto* const begin = reinterpret_cast<const llvm::UTF8*>(text.data());
  for (const llvm::UTF8* at = begin; !llvm::isLegalUTF8String(&at, begin + text.size());)
    text[at - begin] = '?';
  for (size_t at = text.find('\\'); at != std::string::npos; at = text.find('\\', at + 2))
    if (isSurrogateAt(text, at, high) && isSurrogateAt(text, at + escapeBytes, low))
      at += escapeBytes;
    else if (isSurrogateAt(text, at, high) || isSurrogateAt(text, at, low))
      text.replace(at, escapeBytes, "\\uFFFD");
}

bool isId(const Json& value) {
  return value.is_string() || value.is_number();
}

Message refused(std::string id, ErrorCode code, const std::string& why) {
  return {.id = id.empty() ? "null" : std::move(id), .refusal = ProtocolError(code, why)};
}

std::string reply(const Message& request, std::string_view key, const Json& value) {
  return concat(R"({"jsonrpc":"2.0","id":)", request.id, ",\"", key, "\":", serialized(value), "}");
}

} // namespace

std::string Message::cancelledId() const {
  return method == "$/cancelRequest" && params->contains("id") && isId(params->at("id"))
             ? serialized(params->at("id"))
             : "";
}

std::optional<Message> readMessage(Frame frame) {
  if (!frame.error.empty())
    return refused("", ErrorCode::ParseError, frame.error);
  mendUnicode(frame.body);
  Json body;
  try {
    body = Json::parse(frame.body);
  } catch (const Json::exception& error) {
    constexpr size_t mostQuoted = 300;
    return refused("", ErrorCode::ParseError, std::string(error.what()).substr(0, mostQuoted));
  }
  if (!body.is_object())
    return refused("", ErrorCode::InvalidRequest, "a message must be one JSON object");
  if (!body.contains("method") && (body.contains("result") || body.contains("error")))
    return std::nullopt;
  if (body.contains("id") && !isId(body["id"]))
    return refused("", ErrorCode::InvalidRequest, "`id` must be a number or a string");
  std::string id = body.contains("id") ? serialized(body["id"]) : "";
  if (!body["method"].is_string())
    return refused(id, ErrorCode::InvalidRequest, "`method` must be a string");
  return Message{id, body["method"].get<std::string>(), std::make_shared<Json>(std::move(body["params"]))};
}

std::string responseText(const Message& request, const Json& result) {
  return reply(request, "result", result);
}

std::string errorText(const Message& request, const ProtocolError& error) {
  Json details{{"code", static_cast<int>(error.code)}, {"message", error.what()}};
  if (error.code == ErrorCode::ServerCancelled)
    details["data"]["retriggerRequest"] = true;
  return reply(request, "error", details);
}

std::string callText(std::string_view method, const Json& params, std::optional<int> id) {
  return concat(R"({"jsonrpc":"2.0",)", id ? concat("\"id\":", std::to_string(*id), ",") : "",
                R"("method":")", method, "\"",
                params.is_null() ? "" : concat(",\"params\":", serialized(params)), "}");
}

std::string serialized(const Json& value) {
  return value.dump(-1, ' ', false, Json::error_handler_t::replace);
}

} // namespace durable::lsp
