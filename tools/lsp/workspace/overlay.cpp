#include "tools/lsp/workspace/overlay.h"

#include "checks/project/paths.h"

namespace durable::lsp {
namespace {

using llvm::sys::fs::file_type;
using llvm::vfs::directory_entry;
using llvm::vfs::Status;

Status statusOf(const std::string& path, file_type type, size_t size) {
  return {path, {}, {}, 0, 0, size, type, llvm::sys::fs::all_all};
}

class OpenFile : public llvm::vfs::File {
public:
  explicit OpenFile(const Document& document) : document_(document) {}

  llvm::ErrorOr<Status> status() override {
    return statusOf(document_.path(), file_type::regular_file, document_.judged().size());
  }
  llvm::ErrorOr<std::unique_ptr<llvm::MemoryBuffer>>
  getBuffer(const llvm::Twine& name, int64_t /*size*/, bool /*needsNull*/, bool /*isVolatile*/) override {
    return llvm::MemoryBuffer::getMemBufferCopy(document_.judged(), name);
  }
  std::error_code close() override { return {}; }

private:
  const Document& document_;
};

class Listing : public llvm::vfs::detail::DirIterImpl {
public:
  explicit Listing(std::vector<directory_entry> entries) : entries_(std::move(entries)) {
    Listing::increment();
  }

  std::error_code increment() override {
    CurrentEntry = next_ < entries_.size() ? std::move(entries_[next_++]) : directory_entry();
    return {};
  }

private:
  std::vector<directory_entry> entries_;
  size_t next_ = 0;
};

} // namespace

std::vector<directory_entry> Overlay::openIn(const std::string& folder) const {
  const std::string prefix = folder.ends_with('/') ? folder : folder + "/";
  std::vector<directory_entry> entries;
  for (auto it = documents_.lower_bound(prefix); it != documents_.end() && it->first.starts_with(prefix);
       ++it) {
    const size_t slash = it->first.find('/', prefix.size());
    entries.emplace_back(it->first.substr(0, slash),
                         slash == std::string::npos ? file_type::regular_file : file_type::directory_file);
  }
  return entries;
}

llvm::ErrorOr<Status> Overlay::status(const llvm::Twine& path) {
  const std::string name = path.str();
  auto onDisk = record_.noteStatus(name);
  if (const auto open = documents_.find(name); open != documents_.end())
    return OpenFile(open->second).status();
  if (!onDisk && !openIn(name).empty())
    return statusOf(name, file_type::directory_file, 0);
  return onDisk;
}

llvm::ErrorOr<std::unique_ptr<llvm::vfs::File>> Overlay::openFileForRead(const llvm::Twine& path) {
  const std::string name = path.str();
  if (!record_.has(name))
    record_.noteStatus(name);
  if (const auto open = documents_.find(name); open != documents_.end())
    return std::make_unique<OpenFile>(open->second);
  return disk_.openFileForRead(name);
}

bool Overlay::isHidden(const directory_entry& entry) const {
  if (entry.type() == file_type::directory_file)
    return !listsFolders_;
  const std::string_view path = entry.path();
  return !focus_.empty() && Document::isOfInterest(path) &&
         std::ranges::none_of(focus_, [&](const std::string& folder) {
           return paths::isWithin(path, folder) ||
                  (!ir::isScriptPath(path) && paths::isWithin(folder, paths::parent(path)));
         });
}

llvm::vfs::directory_iterator Overlay::dir_begin(const llvm::Twine& folder, std::error_code& error) {
  std::vector<directory_entry> entries = record_.noteListing(folder.str(), error);
  for (directory_entry& open : openIn(folder.str())) {
    if (error == std::errc::no_such_file_or_directory)
      error.clear();
    if (std::ranges::find(entries, open.path(), &directory_entry::path) == entries.end())
      entries.push_back(std::move(open));
  }
  std::erase_if(entries, [&](const directory_entry& it) { return isHidden(it); });
  return {std::make_shared<Listing>(std::move(entries))};
}

} // namespace durable::lsp
