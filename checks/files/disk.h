#pragma once

#include <chrono>

namespace llvm::vfs {
class FileSystem;
} // namespace llvm::vfs

namespace durable {

/// The real file system. LLVM's own also asks for the real path of each file that it opens, which is a
/// quarter of the time that reading one takes. A file's time here is that of its last change of any kind, in
/// whole seconds: unlike the time of modification, no program can set it back.
llvm::vfs::FileSystem& disk();

/// The coarsest file systems keep times to two seconds.
constexpr std::chrono::seconds coarsestFileTime(2);

} // namespace durable
