#pragma once

#include "checks/project/once_map.h"
#include "parsers/config/document.h"
#include "parsers/script/ir.h"

namespace llvm::vfs {
class FileSystem;
} // namespace llvm::vfs

namespace durable {

/// Reads and parses each file at most once, when something first asks for it. Safe to share between threads.
class Files {
public:
  explicit Files(llvm::vfs::FileSystem& fileSystem) : fileSystem_(fileSystem) {}

  struct Contents {
    /// Empty, but not null, if there is an error.
    std::shared_ptr<const SourceFile> file;
    std::string error;
  };
  struct Entry {
    std::string path;
    bool isFolder;
  };

  bool isFile(const std::string& path);
  bool isFolder(const std::string& path) const;
  bool exists(const std::string& path) const;
  /// Sorted. Links to folders are left out, so that no walk can loop.
  std::vector<Entry> list(const std::string& folder, std::string& error) const;

  /// Not kept: for searching files that will probably never be parsed.
  Contents peek(const std::string& path) const;
  const Contents& read(const std::string& path);
  const ir::Module& module(const std::string& path);
  /// Absent if the file is missing or does not parse.
  const config::Value& json(const std::string& path);

  /// Every script that was asked for, by path.
  std::vector<const ir::Module*> modules() const;

private:
  llvm::vfs::FileSystem& fileSystem_;
  OnceMap<bool> isFile_;
  OnceMap<Contents> contents_;
  OnceMap<std::unique_ptr<ir::Module>> modules_;
  OnceMap<config::Value> json_;
};

} // namespace durable
