#include "tools/lib/git/snapshot.h"

#include "checks/files/disk.h"
#include "checks/files/memory_files.h"
#include "checks/files/paths.h"
#include "parsers/text.h"
#include "tools/lib/git/process.h"

#include <deque>
#include <filesystem>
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
  Blobs(std::string root, bool isSubmodule) : root_(std::move(root)), arguments_{"cat-file", "--batch"} {
    if (isSubmodule)
      arguments_.insert(arguments_.begin(), submoduleOption(root_));
  }

  /// Null if git cannot supply it.
  const std::string* read(const std::string& id) {
    const std::lock_guard lock(mutex_);
    if (const auto known = blobs_.find(id); known != blobs_.end())
      return &known->second;
    if (!reader_)
      reader_.emplace(root_, arguments_);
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
  std::vector<std::string> arguments_;
  std::optional<Process> reader_;
  std::unordered_map<std::string, std::string> blobs_;
};

class Snapshot : public memory::WithLinks {
public:
  Snapshot(const std::string& root, const std::vector<TreeEntry>& entries, Outside outside)
      : root_(root), outside_(outside) {
    nodes_.reserve(2 * entries.size());
    addRepository(root, entries);
  }

  llvm::ErrorOr<vfs::Status> status(const llvm::Twine& given) override {
    const auto [node, path] = find(given);
    if (!node)
      return std::errc::no_such_file_or_directory;
    if (node->isOnDisk)
      return disk().status(path);
    const std::string* text = node->type == Type::regular_file ? node->text() : nullptr;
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
    const std::string* text = node->text();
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
    Blobs* blobs = nullptr;
    std::vector<std::pair<std::string_view, Type>> children;

    const std::string* text() const { return blobs->read(objectId); }
  };

  std::error_code followLinks(const llvm::Twine& given, llvm::SmallVectorImpl<char>& real) const override {
    const auto [node, path] = find(given);
    real.assign(path.begin(), path.end());
    return node ? std::error_code() : std::make_error_code(std::errc::no_such_file_or_directory);
  }

  void addRepository(const std::string& root, const std::vector<TreeEntry>& entries) {
    Blobs* blobs = &blobs_.emplace_back(root, root != root_);
    const std::string prefix = root.ends_with('/') ? root : root + "/";
    // Discovery knows a repository's root by this folder.
    add(prefix + ".git", {Type::directory_file});
    for (const TreeEntry& entry : entries) {
      const std::string path = prefix + entry.path;
      add(path, entry.isLink()        ? Node{Type::symlink_file, false, entry.objectId, blobs}
                : entry.isSubmodule() ? Node{Type::directory_file}
                : entry.isOnDisk      ? Node{Type::regular_file, true}
                                      : Node{Type::regular_file, false, entry.objectId, blobs});
      if (const auto inner = entry.isSubmodule() ? submoduleEntries(path, entry.objectId) : std::nullopt)
        addRepository(path, *inner);
    }
  }

  // NOLINTNEXTLINE(performance-unnecessary-value-param): `try_emplace` moves it.
  Node& add(std::string path, Node node) {
    const auto [entry, isNew] = nodes_.try_emplace(std::move(path), std::move(node));
    auto& [stored, added] = *entry;
    if (const std::string_view parent = paths::parent(stored); isNew && !parent.empty())
      add(std::string(parent), {Type::directory_file}).children.emplace_back(paths::name(stored), added.type);
    return added;
  }

  /// The path, with the name that follows `folder` in the case that git has. Where the disk ignores case, so
  /// must this, or an import that the bundler follows would be lost.
  std::optional<std::string> inStoredCase(const std::string& folder, std::string_view path) const {
    const llvm::StringRef rest = llvm::StringRef(path).substr(folder.size()).ltrim('/');
    const llvm::StringRef wanted = rest.split('/').first;
    for (const auto& [name, type] : nodes_.at(folder).children)
      if (wanted.equals_insensitive(name) && ignoresCase())
        return concat(paths::join(folder, name), std::string_view(rest.substr(wanted.size())));
    return std::nullopt;
  }

  bool ignoresCase() const {
    std::call_once(askedAboutCase_, [&] {
      ignoresCase_ = Process(root_, {"config", "--type=bool", "core.ignoreCase"}).finish().output == "true\n";
    });
    return ignoresCase_;
  }

  /// Follows links, and gives the path that they lead to. What only the disk has shares one node.
  std::pair<const Node*, std::string> find(const llvm::Twine& given) const {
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
        const bool isOnDisk = paths::isWithin(path, paths::join(known, "node_modules")) ||
                              (outside_ == Outside::Disk && !paths::isWithin(path, root_));
        if (const auto stored = known == path || isOnDisk ? std::nullopt : inStoredCase(known, path)) {
          path = *stored;
          continue;
        }
        if (known == path || !isOnDisk)
          return {known == path ? &node : nullptr, path};
        // A package manager links the repository's own packages back into it.
        std::error_code error;
        std::string real = std::filesystem::weakly_canonical(path, error).string();
        if (error || real == path)
          return {&installed_, path};
        if (!paths::isWithin(real, root_))
          return {&installed_, real};
        path = std::move(real);
        continue;
      }
      const std::string* target = node.text();
      if (!target)
        break;
      path = paths::join(paths::parent(known), *target + path.substr(known.size()));
    }
    return {};
  }

  std::string root_;
  Outside outside_;
  mutable std::once_flag askedAboutCase_;
  mutable bool ignoresCase_ = false;
  std::deque<Blobs> blobs_;
  std::unordered_map<std::string, Node> nodes_;
  const Node installed_{Type::directory_file, true};
};

} // namespace

std::shared_ptr<vfs::FileSystem> snapshotOf(const std::string& root, const std::vector<TreeEntry>& entries,
                                            Outside outside) {
  return std::make_shared<Snapshot>(root, entries, outside);
}

} // namespace durable::git
