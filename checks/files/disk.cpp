#include "checks/files/disk.h"

#include <cstdint>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/VirtualFileSystem.h>
#include <memory>
#include <string>
#include <system_error>
#include <unistd.h>

namespace durable {
namespace {

namespace vfs = llvm::vfs;

class DiskFile : public vfs::File {
public:
  explicit DiskFile(std::string path) : path_(std::move(path)) {}

  llvm::ErrorOr<vfs::Status> status() override { return disk().status(path_); }
  llvm::ErrorOr<std::unique_ptr<llvm::MemoryBuffer>> getBuffer(const llvm::Twine& /*name*/, int64_t size,
                                                               bool terminated, bool isVolatile) override {
    auto opened = llvm::sys::fs::openNativeFileForRead(path_);
    if (!opened)
      return llvm::errorToErrorCode(opened.takeError());
    auto buffer = llvm::MemoryBuffer::getOpenFile(*opened, path_, size, terminated, isVolatile);
    ::close(*opened);
    return buffer;
  }
  std::error_code close() override { return {}; }

private:
  std::string path_;
};

class Disk : public vfs::ProxyFileSystem {
public:
  Disk() : ProxyFileSystem(vfs::getRealFileSystem()) {}

  llvm::ErrorOr<std::unique_ptr<vfs::File>> openFileForRead(const llvm::Twine& path) override {
    return std::make_unique<DiskFile>(path.str());
  }
};

} // namespace

vfs::FileSystem& disk() {
  static const auto shared = llvm::makeIntrusiveRefCnt<Disk>();
  return *shared;
}

} // namespace durable
