#pragma once

#include <ostream>
#include <string>
#include <vector>

namespace llvm::vfs {
class FileSystem;
} // namespace llvm::vfs

namespace durable::cli {

/// Everything that a command may touch, so that tests can supply their own.
struct Host {
  llvm::vfs::FileSystem& fileSystem;
  std::string workingFolder;
  std::ostream& out;
  std::ostream& err;
  bool useColour = false;
  /// The process ends after this command, so the analysis need not be freed.
  bool exitsAfterwards = false;
  /// Where `check` keeps work for later runs. Empty means nowhere.
  std::string cacheFolder;
};

enum ExitStatus { Clean = 0, HasFindings = 1, Failed = 2 };

/// `arguments` leaves out the program's name.
ExitStatus run(std::vector<std::string> arguments, Host& host);

} // namespace durable::cli
