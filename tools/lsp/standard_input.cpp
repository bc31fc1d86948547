#include "tools/lsp/server.h"

#include <llvm/Support/Error.h>
#include <llvm/Support/FileSystem.h>
#include <thread>

namespace durable::lsp {

std::shared_ptr<Inbox> inboxOfStandardInput() {
  auto inbox = std::make_shared<Inbox>();
  // It cannot be joined: a client may keep its end open after `exit`.
  std::thread([inbox] {
    std::vector<char> buffer(size_t{64} * 1024);
    const auto readSome = [&] {
      return llvm::expectedToOptional(llvm::sys::fs::readNativeFile(llvm::sys::fs::getStdinHandle(), buffer));
    };
    for (auto count = readSome(); count && *count > 0; count = readSome())
      inbox->feed({buffer.data(), *count});
    inbox->close();
  }).detach();
  return inbox;
}

} // namespace durable::lsp
