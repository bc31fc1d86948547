#pragma once

#include "tools/lsp/protocol/message.h"

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <deque>
#include <mutex>

namespace durable::lsp {

/// The messages that have arrived and wait their turn. One thread fills it while another works, so that the
/// worker can tell when its work has been overtaken.
class Inbox {
public:
  void feed(std::string_view bytes);
  /// No more bytes will come.
  void close();

  /// Nothing once the deadline has passed or the input is exhausted.
  std::optional<Message> take(std::chrono::steady_clock::time_point deadline);
  bool isEmpty() const;
  bool isExhausted() const;
  /// Set while a message that changes some text is waiting.
  const std::atomic<bool>& holdsChange() const { return holdsChange_; }

private:
  void add(Message message);

  FrameReader reader_;
  mutable std::mutex mutex_;
  std::condition_variable arrived_;
  std::deque<Message> waiting_;
  size_t changes_ = 0;
  std::atomic<bool> holdsChange_ = false;
  bool isClosed_ = false;
};

} // namespace durable::lsp
