#pragma once

#include <llvm/Support/VirtualFileSystem.h>

/// Parts for a file system whose contents are in memory. Only the source files of those include this.
namespace durable::memory {

llvm::vfs::Status statusOf(const llvm::Twine& path, llvm::sys::fs::file_type type, size_t size);
/// The text must outlive the file.
std::unique_ptr<llvm::vfs::File> fileOf(std::string path, std::string_view text);
llvm::vfs::directory_iterator listingOf(std::vector<llvm::vfs::directory_entry> entries);

} // namespace durable::memory
