#include "tools/lsp/workspace/overlay.h"

#include "checks/files/memory_files.h"
#include "checks/files/paths.h"

namespace durable::lsp {
namespace {

using llvm::sys::fs::file_type;
using llvm::vfs::directory_entry;
using llvm::vfs::Status;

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
    return memory::statusOf(name, file_type::regular_file, open->second.judged().size());
  if (!onDisk && !openIn(name).empty())
    return memory::statusOf(name, file_type::directory_file, 0);
  return onDisk;
}

llvm::ErrorOr<std::unique_ptr<llvm::vfs::File>> Overlay::openFileForRead(const llvm::Twine& path) {
  const std::string name = path.str();
  if (!record_.has(name))
    record_.noteStatus(name);
  if (const auto open = documents_.find(name); open != documents_.end())
    return memory::fileOf(name, open->second.judged());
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
  return memory::listingOf(std::move(entries));
}

} // namespace durable::lsp
