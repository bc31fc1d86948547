#include "checks/files/disk.h"

#include <algorithm>
#include <cerrno>
#include <cstdint>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/VirtualFileSystem.h>
#include <memory>
#include <string>
#include <sys/stat.h>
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

  llvm::ErrorOr<vfs::Status> status(const llvm::Twine& path) override {
    namespace fs = llvm::sys::fs;
    llvm::SmallString<256> buffer;
    struct stat found {};
    if (::stat(path.toNullTerminatedStringRef(buffer).data(), &found) != 0)
      return std::error_code(errno, std::generic_category());
    const fs::file_type type = S_ISREG(found.st_mode)   ? fs::file_type::regular_file
                               : S_ISDIR(found.st_mode) ? fs::file_type::directory_file
                                                        : fs::file_type::type_unknown;
    return vfs::Status(path, fs::UniqueID(found.st_dev, found.st_ino),
                       llvm::sys::toTimePoint(std::max(found.st_mtime, found.st_ctime)), found.st_uid,
                       found.st_gid, found.st_size, type,
                       static_cast<fs::perms>(found.st_mode & fs::all_perms));
  }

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
