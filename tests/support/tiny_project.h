#pragma once

#include "checks/run/base.h"

#include <map>

namespace durable::testing {

/// Paths, relative to the project's folder, and their contents.
using FileMap = std::map<std::string, std::string>;

/// The files whose path starts with this are the base's, in place of the others. An empty one was not there.
constexpr std::string_view beforePrefix = "before/";

/// A project that exists only in memory, at `/project`.
class TinyProject {
public:
  explicit TinyProject(const FileMap& files);
  ~TinyProject();

  struct Outcome {
    int status;
    std::string out;
    std::string err;
  };
  /// Runs the command line. `folder` is the working folder, relative to the project's.
  Outcome run(std::vector<std::string> arguments, const std::string& folder = ".",
              bool useColour = false) const;
  llvm::vfs::FileSystem& files() const { return *fileSystem_; }
  /// The analysis lasts until the next call.
  const Analysis& analyse(Request request = {});
  /// Each finding as "severity rule path:line".
  std::vector<std::string> findings(Request request = {});
  /// The same without notes.
  std::vector<std::string> faults(Request request = {});

private:
  std::unique_ptr<llvm::vfs::FileSystem> fileSystem_;
  /// Empty unless it is a change.
  FileMap before_;
  ChangedFiles changed_;
  std::unique_ptr<Analysis> analysis_;
};

/// A file of the repository.
std::string readSourceFile(const std::string& relativePath);

} // namespace durable::testing
