#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace durable::lsp {

/// The body of one message, or why there is none.
struct Frame {
  std::string body;
  std::string error;

  bool operator==(const Frame&) const = default;
};

/// Cuts a stream of bytes into messages. After a bad header or a wrong length it picks up again at the next
/// `Content-Length`. The frames do not depend on how the stream is divided among the calls.
class FrameReader {
public:
  static constexpr size_t mostBodyBytes = size_t{64} * 1024 * 1024;

  std::vector<Frame> feed(std::string_view bytes);

private:
  void readHeaderLine(std::vector<Frame>& frames);

  /// The header line or the body that has begun.
  std::string partial_;
  /// What the header so far gives as `Content-Length`.
  std::optional<std::string> declaredLength_;
  bool isInHeader_ = false;
  std::optional<size_t> bodyBytes_;
};

/// The body with its header.
std::string framed(std::string_view body);

} // namespace durable::lsp
