#pragma once

#include <llvm/Config/llvm-config.h>
#include <llvm/Support/VirtualFileSystem.h>
#include <memory>
#include <string>
#include <string_view>
#include <system_error>
#include <vector>

/// Parts for a file system whose contents are in memory. Only the source files of those include this.
namespace durable::memory {

llvm::vfs::Status statusOf(const llvm::Twine& path, llvm::sys::fs::file_type type, size_t size);
/// The text must outlive the file.
std::unique_ptr<llvm::vfs::File> fileOf(std::string path, std::string_view text);
llvm::vfs::directory_iterator listingOf(std::vector<llvm::vfs::directory_entry> entries);

/// A file system that can say where its links lead. The method for that is not the same in each LLVM.
class WithLinks : public llvm::vfs::FileSystem {
public:
#if LLVM_VERSION_MAJOR < 19
  std::error_code getRealPath(const llvm::Twine& path, llvm::SmallVectorImpl<char>& real) const override {
#else
  std::error_code getRealPath(const llvm::Twine& path, llvm::SmallVectorImpl<char>& real) override {
#endif
    return followLinks(path, real);
  }

private:
  virtual std::error_code followLinks(const llvm::Twine& path, llvm::SmallVectorImpl<char>& real) const = 0;
};

} // namespace durable::memory
