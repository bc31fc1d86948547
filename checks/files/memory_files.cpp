#include "checks/files/memory_files.h"

#include <cstdint>
#include <llvm/Support/MemoryBuffer.h>
#include <system_error>

namespace durable::memory {
namespace {

namespace vfs = llvm::vfs;
using Type = llvm::sys::fs::file_type;

class TextFile : public vfs::File {
public:
  TextFile(std::string path, std::string_view text) : path_(std::move(path)), text_(text) {}

  llvm::ErrorOr<vfs::Status> status() override { return statusOf(path_, Type::regular_file, text_.size()); }
  llvm::ErrorOr<std::unique_ptr<llvm::MemoryBuffer>> getBuffer(const llvm::Twine& /*name*/, int64_t /*size*/,
                                                               bool /*terminated*/,
                                                               bool /*isVolatile*/) override {
    return llvm::MemoryBuffer::getMemBufferCopy(text_, path_);
  }
  std::error_code close() override { return {}; }

private:
  std::string path_;
  std::string_view text_;
};

class MemoryListing : public vfs::detail::DirIterImpl {
public:
  explicit MemoryListing(std::vector<vfs::directory_entry> entries) : rest_(std::move(entries)) {
    MemoryListing::increment();
  }

  std::error_code increment() override {
    CurrentEntry = next_ < rest_.size() ? std::move(rest_[next_++]) : vfs::directory_entry();
    return {};
  }

private:
  std::vector<vfs::directory_entry> rest_;
  size_t next_ = 0;
};

} // namespace

vfs::Status statusOf(const llvm::Twine& path, Type type, size_t size) {
  return {path, vfs::getNextVirtualUniqueID(), {}, 0, 0, size, type, llvm::sys::fs::all_all};
}

std::unique_ptr<vfs::File> fileOf(std::string path, std::string_view text) {
  return std::make_unique<TextFile>(std::move(path), text);
}

vfs::directory_iterator listingOf(std::vector<vfs::directory_entry> entries) {
  return {std::make_shared<MemoryListing>(std::move(entries))};
}

} // namespace durable::memory
