#include "tools/lsp/protocol/framing.h"

#include "parsers/text.h"

#include <llvm/ADT/StringRef.h>
#include <utility>

namespace durable::lsp {

std::vector<Frame> FrameReader::feed(std::string_view bytes) {
  // Stray bytes may come before a header on its line, and only the header is needed.
  constexpr size_t keptOfLine = 256;
  std::vector<Frame> frames;
  while (true) {
    if (bodyBytes_) {
      const std::string_view part = bytes.substr(0, *bodyBytes_ - partial_.size());
      partial_ += part;
      bytes.remove_prefix(part.size());
      if (partial_.size() < *bodyBytes_)
        return frames;
      frames.push_back({std::exchange(partial_, {})});
      bodyBytes_.reset();
    }
    const size_t lineEnd = bytes.find('\n');
    partial_ += bytes.substr(0, lineEnd);
    partial_.erase(0, partial_.size() - std::min(partial_.size(), keptOfLine));
    if (lineEnd == std::string_view::npos)
      return frames;
    bytes.remove_prefix(lineEnd + 1);
    readHeaderLine(frames);
    partial_.clear();
  }
}

void FrameReader::readHeaderLine(std::vector<Frame>& frames) {
  constexpr llvm::StringLiteral lengthField = "content-length:";
  if (const llvm::StringRef line = llvm::StringRef(partial_).trim(); !line.empty()) {
    isInHeader_ = true;
    if (const size_t field = line.rfind_insensitive(lengthField); field != llvm::StringRef::npos)
      declaredLength_ = line.substr(field + lengthField.size()).trim().str();
    return;
  }
  if (!std::exchange(isInHeader_, false))
    return;
  const std::optional<std::string> declared = std::exchange(declaredLength_, {});
  size_t length = 0;
  if (!declared)
    frames.push_back({.error = "the header has no Content-Length"});
  else if (llvm::StringRef(*declared).getAsInteger(10, length))
    frames.push_back({.error = concat("Content-Length is ", ticked(*declared), ", not a number of bytes")});
  else if (length > mostBodyBytes)
    frames.push_back({.error = concat("the message is larger than the limit of ",
                                      std::to_string(mostBodyBytes >> 20), " MB")});
  else
    bodyBytes_ = length;
}

std::string framed(std::string_view body) {
  return concat("Content-Length: ", std::to_string(body.size()), "\r\n\r\n", body);
}

} // namespace durable::lsp
