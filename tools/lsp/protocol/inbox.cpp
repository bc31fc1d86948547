#include "tools/lsp/protocol/inbox.h"

#include "parsers/text.h"

namespace durable::lsp {
namespace {

bool changesText(const Message& message) {
  return isOneOf(message.method, {"textDocument/didOpen", "textDocument/didChange", "textDocument/didClose"});
}

} // namespace

void Inbox::feed(std::string_view bytes) {
  std::vector<Message> messages;
  for (Frame& frame : reader_.feed(bytes))
    if (std::optional<Message> message = readMessage(std::move(frame)))
      messages.push_back(std::move(*message));
  const std::lock_guard lock(mutex_);
  for (Message& message : messages)
    add(std::move(message));
  arrived_.notify_one();
}

void Inbox::add(Message message) {
  if (const std::string id = message.cancelledId(); !id.empty())
    if (const auto request = std::ranges::find(waiting_, id, &Message::id); request != waiting_.end())
      request->refusal = ProtocolError(ErrorCode::RequestCancelled, "the request was cancelled");
  changes_ += changesText(message) ? 1 : 0;
  holdsChange_ = changes_ > 0;
  waiting_.push_back(std::move(message));
}

void Inbox::close() {
  const std::lock_guard lock(mutex_);
  isClosed_ = true;
  arrived_.notify_one();
}

std::optional<Message> Inbox::take(std::chrono::steady_clock::time_point deadline) {
  std::unique_lock lock(mutex_);
  arrived_.wait_until(lock, deadline, [&] { return isClosed_ || !waiting_.empty(); });
  if (waiting_.empty())
    return std::nullopt;
  Message message = std::move(waiting_.front());
  waiting_.pop_front();
  changes_ -= changesText(message) ? 1 : 0;
  holdsChange_ = changes_ > 0;
  return message;
}

bool Inbox::isEmpty() const {
  const std::lock_guard lock(mutex_);
  return waiting_.empty();
}

bool Inbox::isExhausted() const {
  const std::lock_guard lock(mutex_);
  return isClosed_ && waiting_.empty();
}

} // namespace durable::lsp
