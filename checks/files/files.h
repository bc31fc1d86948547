#pragma once

#include "checks/files/cache/archive.h"
#include "checks/files/once_map.h"
#include "parsers/config/document.h"
#include "parsers/script/ir.h"

namespace llvm::vfs {
class FileSystem;
} // namespace llvm::vfs

namespace durable::cache {
class Store;
} // namespace durable::cache

namespace durable {

/// The files that a piece of work looked at, each with its module if it needed that too.
using FilesRead = std::unordered_map<const SourceFile*, const ir::Module*>;

/// Reads and parses each file at most once, when something first asks for it. Safe to share between threads.
/// Each question that it answers is noted for the cache (cache/inputs.h).
class Files {
public:
  /// With `keepsPeeked`, `peek` keeps what it reads, for the sake of later runs. A `store` saves parsing.
  explicit Files(llvm::vfs::FileSystem& fileSystem, bool keepsPeeked = false, cache::Store* store = nullptr)
      : fileSystem_(fileSystem), keepsPeeked_(keepsPeeked), store_(store) {}

  struct Contents {
    /// Empty, but not null, if there is an error.
    std::shared_ptr<const SourceFile> file;
    std::string error;
    /// Of both, if there is a store.
    cache::Digest digest = 0;
  };
  struct Entry {
    std::string path;
    bool isFolder;
    bool isLink;
  };
  struct Link {
    std::string path;
    /// Without links.
    std::string target;

    bool operator==(const Link&) const = default;
  };

  bool isFile(const std::string& path);
  bool isFolder(const std::string& path) const;
  bool exists(const std::string& path) const;
  /// Sorted.
  std::vector<Entry> list(const std::string& folder, std::string& error) const;

  /// The path without links, as far as it exists.
  std::string realPath(const std::string& path) const;
  /// The one name of a script or folder that links give several: its real path, spelled through the first
  /// of the folders given to `nameThrough` that holds it. Any other file keeps its own last part, since
  /// Wrangler reads a linked config as if it were where the link is.
  const std::string& canonical(const std::string& path) const;

  /// For searching files that will probably never be parsed.
  Contents peek(const std::string& path) const;
  const Contents& read(const std::string& path) const;
  /// The `digest` that `read` would give, if the store knows it without reading the file.
  std::optional<cache::Digest> savedDigest(const std::string& path) const;
  /// Its file has the canonical path.
  const ir::Module& module(const std::string& given);
  /// Absent if the file is missing or does not parse.
  const config::Value& json(const std::string& path);
  const config::Value& yaml(const std::string& path);

  /// While it lives, notes each file that this thread gets from `read`, `module` or a kept `peek`.
  class Recording {
  public:
    explicit Recording(FilesRead& into);
    ~Recording();
    Recording(const Recording&) = delete;
    Recording& operator=(const Recording&) = delete;
  };

  // Between runs only.
  /// Takes the text and the module that `other` holds, if the file is the same here and is yet to be read.
  void share(const Files& other, const std::string& path);
  /// The text that is held for the path, if any.
  std::shared_ptr<const SourceFile> held(const std::string& path) const;
  /// Reads the file again, and returns false if it is known to be the same. `parsed` is taken as its module
  /// if it has the same text.
  bool reload(const std::string& path, std::shared_ptr<const ir::Module> parsed);
  void forgetWhichExist();
  /// Returns false if the paths lead where they did before.
  bool nameThrough(const std::vector<std::string>& paths);
  /// Whether a link on the way to the file has changed since its canonical path was asked for.
  bool isRelinked(const std::string& path);

private:
  Contents load(const std::string& path) const;
  std::string findRealPath(const std::string& path) const;

  llvm::vfs::FileSystem& fileSystem_;
  bool keepsPeeked_;
  cache::Store* store_;
  std::vector<Link> spellings_;
  mutable OnceMap<std::string> canonical_;
  OnceMap<bool> isFile_;
  mutable OnceMap<std::optional<cache::Digest>> savedDigests_;
  /// Asking takes a system call for each part of a path, so `list` fills it in. Only a single run has it.
  mutable OnceMap<std::string> realPaths_;
  mutable OnceMap<Contents> contents_;
  OnceMap<std::shared_ptr<const ir::Module>> modules_;
  /// JSON and YAML.
  OnceMap<config::Value> data_;
};

} // namespace durable
