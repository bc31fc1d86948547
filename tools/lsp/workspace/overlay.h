#pragma once

#include "checks/files/memory_files.h"
#include "tools/lsp/workspace/disk_record.h"
#include "tools/lsp/workspace/document.h"

namespace durable::lsp {

/// The disk, with the judged text of the open documents in place of their files, saved yet or not.
class Overlay : public memory::WithLinks {
public:
  /// Without `listsFolders`, a walk stays in the folder where it starts.
  Overlay(llvm::vfs::FileSystem& disk, const Documents& documents, bool listsFolders)
      : disk_(disk), record_(disk), documents_(documents), listsFolders_(listsFolders) {}

  DiskRecord& record() { return record_; }
  /// Unless there are none, a walk finds only the scripts below these folders, and the configs below and
  /// above them. Imports still lead anywhere.
  void focusOn(std::vector<std::string> folders) { focus_ = std::move(folders); }

  llvm::ErrorOr<llvm::vfs::Status> status(const llvm::Twine& path) override;
  llvm::ErrorOr<std::unique_ptr<llvm::vfs::File>> openFileForRead(const llvm::Twine& path) override;
  llvm::vfs::directory_iterator dir_begin(const llvm::Twine& folder, std::error_code& error) override;
  llvm::ErrorOr<std::string> getCurrentWorkingDirectory() const override { return std::string("/"); }
  std::error_code setCurrentWorkingDirectory(const llvm::Twine& /*path*/) override {
    return std::make_error_code(std::errc::operation_not_supported);
  }

private:
  std::error_code followLinks(const llvm::Twine& path, llvm::SmallVectorImpl<char>& real) const override {
    return disk_.getRealPath(path, real);
  }
  bool isHidden(const llvm::vfs::directory_entry& entry) const;
  /// The entries that the documents below a folder give it.
  std::vector<llvm::vfs::directory_entry> openIn(const std::string& folder) const;

  llvm::vfs::FileSystem& disk_;
  DiskRecord record_;
  const Documents& documents_;
  bool listsFolders_;
  std::vector<std::string> focus_;
};

} // namespace durable::lsp
