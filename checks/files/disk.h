#pragma once

namespace llvm::vfs {
class FileSystem;
} // namespace llvm::vfs

namespace durable {

/// The real file system. LLVM's own also asks for the real path of each file that it opens, which is a
/// quarter of the time that reading one takes.
llvm::vfs::FileSystem& disk();

} // namespace durable
