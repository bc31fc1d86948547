#include "checks/files/edited_files.h"

#include "checks/files/memory_files.h"
#include "checks/files/paths.h"

#include <algorithm>

namespace durable {
namespace {

class EditedFiles : public memory::WithLinks {
public:
  EditedFiles(llvm::vfs::FileSystem& files, FileEdits edits) : files_(files), edits_(std::move(edits)) {}

  llvm::ErrorOr<llvm::vfs::Status> status(const llvm::Twine& path) override {
    const std::string name = path.str();
    if (const auto edit = edits_.find(name); edit != edits_.end()) {
      const std::optional<std::string>& text = edit->second;
      if (!text)
        return std::errc::no_such_file_or_directory;
      return memory::statusOf(name, Type::regular_file, text->size());
    }
    auto found = files_.status(name);
    return found || writtenIn(name).empty() ? found : memory::statusOf(name, Type::directory_file, 0);
  }

  llvm::ErrorOr<std::unique_ptr<llvm::vfs::File>> openFileForRead(const llvm::Twine& path) override {
    const auto edit = edits_.find(path.str());
    if (edit == edits_.end())
      return files_.openFileForRead(path);
    const std::optional<std::string>& text = edit->second;
    if (!text)
      return std::errc::no_such_file_or_directory;
    return memory::fileOf(edit->first, *text);
  }

  llvm::vfs::directory_iterator dir_begin(const llvm::Twine& folder, std::error_code& error) override {
    std::vector<Entry> entries;
    for (auto it = files_.dir_begin(folder, error); !error && it != llvm::vfs::directory_iterator();
         it.increment(error))
      if (const auto edit = edits_.find(it->path().str()); edit == edits_.end() || edit->second)
        entries.push_back(*it);
    for (Entry& written : writtenIn(folder.str())) {
      if (error == std::errc::no_such_file_or_directory)
        error.clear();
      if (std::ranges::find(entries, written.path(), &Entry::path) == entries.end())
        entries.push_back(std::move(written));
    }
    return memory::listingOf(std::move(entries));
  }

  llvm::ErrorOr<std::string> getCurrentWorkingDirectory() const override {
    return files_.getCurrentWorkingDirectory();
  }
  std::error_code setCurrentWorkingDirectory(const llvm::Twine& /*path*/) override {
    return std::make_error_code(std::errc::operation_not_supported);
  }

private:
  using Entry = llvm::vfs::directory_entry;
  using Type = llvm::sys::fs::file_type;

  std::error_code followLinks(const llvm::Twine& path, llvm::SmallVectorImpl<char>& real) const override {
    return files_.getRealPath(path, real);
  }

  /// The entries that the written files below a folder give it.
  std::vector<Entry> writtenIn(const std::string& folder) const {
    std::vector<Entry> entries;
    for (const auto& [path, text] : edits_)
      if (text && path != folder && paths::isWithin(path, folder)) {
        const size_t slash = path.find('/', folder.size() + 1);
        entries.emplace_back(path.substr(0, slash),
                             slash == std::string::npos ? Type::regular_file : Type::directory_file);
      }
    return entries;
  }

  llvm::vfs::FileSystem& files_;
  FileEdits edits_;
};

} // namespace

std::shared_ptr<llvm::vfs::FileSystem> withEdits(llvm::vfs::FileSystem& files, FileEdits edits) {
  return std::make_shared<EditedFiles>(files, std::move(edits));
}

} // namespace durable
