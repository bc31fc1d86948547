// The input is a session with the language server, whose every reply must be a well-framed message.
// seeds: tests/fuzz/sessions
// brief runs: 100
#include "tools/lsp/server.h"

#include <cstdlib>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/VirtualFileSystem.h>
#include <sstream>

namespace {

using namespace durable::lsp;

/// Few mutations keep a `Content-Length` true, so each line that starts with a brace is given a header.
std::string withLinesFramed(llvm::StringRef input) {
  std::string stream;
  for (const llvm::StringRef line : llvm::split(input, '\n'))
    stream += line.take_front() == "{" ? framed(line) : line.str() + "\n";
  return stream;
}

} // namespace

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  Inbox inbox;
  inbox.feed(withLinesFramed({data, size}));
  inbox.close();
  llvm::vfs::InMemoryFileSystem disk;
  disk.addFile("/p/package.json", 0, llvm::MemoryBuffer::getMemBuffer("{}"));
  std::ostringstream out;
  serve(inbox, out, disk, {});

  std::string reframed;
  for (const Frame& frame : FrameReader().feed(out.str())) {
    reframed += framed(frame.body);
    if (const std::optional<Message> message = readMessage(frame); message && message->refusal)
      std::abort();
  }
  if (reframed != out.str())
    std::abort();
  return 0;
}
