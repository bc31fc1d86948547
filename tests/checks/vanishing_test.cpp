#include "checks/run/analysis.h"
#include "rules/rules.h"

#include <gmock/gmock.h>
#include <llvm/Support/VirtualFileSystem.h>
#include <system_error>

namespace durable {
namespace {

namespace vfs = llvm::vfs;
using ::testing::Contains;
using ::testing::HasSubstr;

/// A project whose `gone.ts` is deleted once it has been looked at a given number of times.
class Vanishing : public vfs::ProxyFileSystem {
public:
  explicit Vanishing(int looks) : ProxyFileSystem(project()), looksLeft_(looks) {}

  bool hasVanished() const { return looksLeft_ < 0; }
  llvm::ErrorOr<vfs::Status> status(const llvm::Twine& path) override {
    return isGone(path) ? std::errc::no_such_file_or_directory : ProxyFileSystem::status(path);
  }
  llvm::ErrorOr<std::unique_ptr<vfs::File>> openFileForRead(const llvm::Twine& path) override {
    return isGone(path) ? std::errc::no_such_file_or_directory : ProxyFileSystem::openFileForRead(path);
  }

private:
  static llvm::IntrusiveRefCntPtr<FileSystem> project() {
    auto files = llvm::makeIntrusiveRefCnt<vfs::InMemoryFileSystem>();
    for (const char* path : {"/p/gone.ts", "/p/kept.ts"})
      files->addFile(path, 0,
                     llvm::MemoryBuffer::getMemBuffer(
                         "export class A extends DurableObject { a() { setInterval(() => {}, 1000); } }"));
    return files;
  }
  bool isGone(const llvm::Twine& path) { return path.str() == "/p/gone.ts" && --looksLeft_ < 0; }

  int looksLeft_;
};

TEST(AFileThatVanishes, IsReportedAtWhateverMomentItGoes) {
  for (int looks = 0;; ++looks) {
    Vanishing files(looks);
    const Analysis analysis(files, {.workingFolder = "/p", .threads = 1}, rules::all());
    std::vector<std::string> found;
    for (const Finding& finding : analysis.check().findings)
      found.push_back(finding.at.file->path() + " " + std::string(finding.rule) + " " + finding.message);
    EXPECT_THAT(found, Contains(HasSubstr("kept.ts uncleared-interval"))) << looks;
    EXPECT_THAT(found,
                Contains(HasSubstr(files.hasVanished() ? "No such file" : "gone.ts uncleared-interval")))
        << looks;
    if (!files.hasVanished()) {
      EXPECT_GT(looks, 1);
      break;
    }
  }
}

} // namespace
} // namespace durable
