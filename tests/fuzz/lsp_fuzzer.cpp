// The input is what a client writes to the language server. Its frames must not depend on how it is cut into
// reads, and whatever the server writes back must be well framed.
// seeds: tests/fuzz/sessions
#include "tools/lsp/server.h"

#include <cstdlib>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/VirtualFileSystem.h>
#include <sstream>

namespace {

using namespace durable::lsp;

std::vector<Frame> framesIn(std::string_view bytes, size_t bytesPerRead) {
  FrameReader reader;
  std::vector<Frame> frames;
  for (size_t at = 0; at < bytes.size(); at += bytesPerRead)
    std::ranges::move(reader.feed(bytes.substr(at, bytesPerRead)), std::back_inserter(frames));
  return frames;
}

/// Few mutations keep a `Content-Length` true, so each line that starts with a brace is given a header.
std::string withLinesFramed(llvm::StringRef input) {
  std::string stream;
  for (const llvm::StringRef line : llvm::split(input, '\n'))
    stream += line.take_front() == "{" ? framed(line) : line.str() + "\n";
  return stream;
}

} // namespace

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  const std::string stream = withLinesFramed({data, size});
  if (framesIn(stream, stream.size()) != framesIn(stream, 1 + size % 7))
    std::abort();

  Inbox inbox;
  inbox.feed(stream);
  inbox.close();
  llvm::vfs::InMemoryFileSystem disk;
  disk.addFile("/p/package.json", 0, llvm::MemoryBuffer::getMemBuffer("{}"));
  std::ostringstream out;
  serve(inbox, out, disk, {});

  std::string reframed;
  for (const Frame& frame : framesIn(out.str(), out.str().size())) {
    reframed += framed(frame.body);
    if (const std::optional<Message> message = readMessage(frame); message && message->refusal)
      std::abort();
  }
  if (reframed != out.str())
    std::abort();
  return 0;
}
