// The input is what a client writes to the language server. Its frames must not depend on how it is cut into
// reads, and the answer to each must read back as one response.
// seeds: tests/fuzz/sessions
#include "tools/lsp/protocol/message.h"

#include <algorithm>
#include <cstdlib>
#include <iterator>

namespace {

using namespace durable::lsp;

std::vector<Frame> framesIn(std::string_view bytes, size_t bytesPerRead) {
  FrameReader reader;
  std::vector<Frame> frames;
  for (size_t at = 0; at < bytes.size(); at += bytesPerRead)
    std::ranges::move(reader.feed(bytes.substr(at, bytesPerRead)), std::back_inserter(frames));
  return frames;
}

} // namespace

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  const std::string_view input(data, size);
  // Few mutations keep a `Content-Length` true, so the first line also comes with a header of its own.
  const std::string stream = framed(input.substr(0, input.find('\n'))).append(input);
  const std::vector<Frame> frames = framesIn(stream, stream.size());
  if (frames.empty() || frames != framesIn(stream, 1 + size % 61))
    std::abort();
  for (const Frame& frame : frames)
    if (const std::optional<Message> message = readMessage(frame); message && message->refusal) {
      const std::string answer = framed(errorText(*message, *message->refusal));
      const std::vector<Frame> back = framesIn(answer, answer.size());
      if (back.size() != 1 || readMessage(back[0]))
        std::abort();
    }
  return 0;
}
