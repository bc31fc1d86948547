#include "tools/lib/git/snapshot.h"

#include "checks/files/disk.h"
#include "checks/files/memory_files.h"
#include "checks/files/paths.h"
#include "parsers/text.h"
#include "tools/lib/git/process.h"

#include <llvm/Support/VirtualFileSystem.h>
#include <mutex>
#include <optional>
#include <unordered_map>

namespace durable::git {
namespace {

namespace vfs = llvm::vfs;
using Type = llvm::sys::fs::file_type;

/// Reads blobs through one `git cat-file`, and keeps them.
class Blobs {
public:
  explicit Blobs(std::string root) : root_(std::move(root)) {}

  /// Null if git cannot supply it.
  const std::string* read(const std::string& id) {
    const std::lock_guard lock(mutex_);
    if (const auto known = blobs_.find(id); known != blobs_.end())
      return &known->second;
    if (!reader_)
      reader_.emplace(root_, std::vector<std::string>{"cat-file", "--batch"});
    const std::string header = reader_->write(id + "\n") ? reader_->readLine() : "";
    const std::vector<std::string_view> fields = split(header, ' '); // ID TYPE SIZE, or ID "missing"
    size_t size = 0;
    if (fields.size() != 3 || llvm::StringRef(fields[2]).getAsInteger(10, size))
      return nullptr;
    std::string text = reader_->read(size);
    return reader_->read(1) == "\n" ? &blobs_.emplace(id, std::move(text)).first->second : nullptr;
  }

private:
  std::mutex mutex_;
  std::string root_;
  std::optional<Process> reader_;
  std::unordered_map<std::string, std::string> blobs_;
};

class Snapshot : public vfs::FileSystem {
public:
  Snapshot(const std::string& root, const std::vector<TreeEntry>& entries) : root_(root), blobs_(root) {
    nodes_.reserve(2 * entries.size());
    const std::string prefix = root.ends_with('/') ? root : root + "/";
    // Discovery knows a repository's root by this folder.
    add(paths::join(root, ".git"), {Type::directory_file});
    for (const TreeEntry& entry : entries)
      add(prefix + entry.path, entry.isLink()        ? Node{Type::symlink_file, false, entry.objectId}
                               : entry.isSubmodule() ? Node{Type::directory_file, true}
                               : entry.isOnDisk      ? Node{Type::regular_file, true}
                                                     : Node{Type::regular_file, false, entry.objectId});
  }

  llvm::ErrorOr<vfs::Status> status(const llvm::Twine& given) override {
    const auto [node, path] = find(given);
    if (!node)
      return std::errc::no_such_file_or_directory;
    if (node->isOnDisk)
      return disk().status(path);
    const std::string* text = node->type == Type::regular_file ? blobs_.read(node->objectId) : nullptr;
    return memory::statusOf(given, node->type, text ? text->size() : 0);
  }

  llvm::ErrorOr<std::unique_ptr<vfs::File>> openFileForRead(const llvm::Twine& given) override {
    const auto [node, path] = find(given);
    if (!node)
      return std::errc::no_such_file_or_directory;
    if (node->isOnDisk)
      return disk().openFileForRead(path);
    if (node->type == Type::directory_file)
      return std::errc::is_a_directory;
    const std::string* text = blobs_.read(node->objectId);
    if (!text)
      return std::errc::io_error;
    return memory::fileOf(given.str(), *text);
  }

  vfs::directory_iterator dir_begin(const llvm::Twine& given, std::error_code& error) override {
    const auto [node, path] = find(given);
    if (!node || node->type != Type::directory_file) {
      error = std::make_error_code(node ? std::errc::not_a_directory : std::errc::no_such_file_or_directory);
      return {};
    }
    if (node->isOnDisk)
      return disk().dir_begin(path, error);
    const std::string folder = given.str();
    std::vector<vfs::directory_entry> entries;
    for (const auto& [name, type] : node->children)
      entries.emplace_back(concat(folder, folder.ends_with('/') ? "" : "/", name), type);
    return memory::listingOf(std::move(entries));
  }

  llvm::ErrorOr<std::string> getCurrentWorkingDirectory() const override { return root_; }
  std::error_code setCurrentWorkingDirectory(const llvm::Twine& /*path*/) override {
    return std::make_error_code(std::errc::operation_not_permitted);
  }

private:
  struct Node {
    Type type;
    bool isOnDisk = false;
    std::string objectId;
    std::vector<std::pair<std::string_view, Type>> children;
  };

  // NOLINTNEXTLINE(performance-unnecessary-value-param): `try_emplace` moves it.
  Node& add(std::string path, Node node) {
    const auto [entry, isNew] = nodes_.try_emplace(std::move(path), std::move(node));
    auto& [stored, added] = *entry;
    if (const std::string_view parent = paths::parent(stored); isNew && !parent.empty())
      add(std::string(parent), {Type::directory_file}).children.emplace_back(paths::name(stored), added.type);
    return added;
  }

  /// Follows links, and gives the path that they lead to. For a path below a folder on disk, the node is
  /// that folder's.
  std::pair<const Node*, std::string> find(const llvm::Twine& given) {
    constexpr int mostLinks = 40;
    std::string path = given.str();
    if (const auto found = nodes_.find(path);
        found != nodes_.end() && found->second.type != Type::symlink_file)
      return {&found->second, std::move(path)};
    path = paths::join(root_, path);
    for (int links = 0; links < mostLinks; ++links) {
      std::string known = path;
      while (!nodes_.contains(known))
        known.resize(paths::parent(known).size());
      const Node& node = nodes_.at(known);
      if (node.type != Type::symlink_file) {
        if (known == path || node.isOnDisk)
          return {&node, path};
        return {paths::isWithin(path, paths::join(known, "node_modules")) ? &installed_ : nullptr, path};
      }
      const std::string* target = blobs_.read(node.objectId);
      if (!target)
        break;
      path = paths::join(paths::parent(known), *target + path.substr(known.size()));
    }
    return {};
  }

  std::string root_;
  Blobs blobs_;
  std::unordered_map<std::string, Node> nodes_;
  const Node installed_{Type::directory_file, true};
};

} // namespace

std::shared_ptr<vfs::FileSystem> snapshotOf(const std::string& root, const std::vector<TreeEntry>& entries) {
  return std::make_shared<Snapshot>(root, entries);
}

} // namespace durable::git
