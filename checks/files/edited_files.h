#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>

namespace llvm::vfs {
class FileSystem;
} // namespace llvm::vfs

namespace durable {

/// By absolute path: a file's text, or nothing if it is deleted.
using FileEdits = std::map<std::string, std::optional<std::string>>;

/// `files`, which must outlive the result, as they would be after the edits. A new file brings its folders.
std::shared_ptr<llvm::vfs::FileSystem> withEdits(llvm::vfs::FileSystem& files, FileEdits edits);

} // namespace durable
