#include "tools/lib/fix/write.h"

#include <filesystem>
#include <fstream>
#include <gmock/gmock.h>
#include <unistd.h>

namespace durable::fix {
namespace {

TEST(WriteChange, LeavesAFileThatChangedSinceItWasRead) {
  const std::filesystem::path folder = ::testing::TempDir() + "durable-tidy-" + std::to_string(getpid());
  std::filesystem::create_directory(folder);
  const std::string path = folder / "room.js";
  const auto contents = [&] {
    std::ifstream file(path);
    return std::string(std::istreambuf_iterator<char>(file), {});
  };
  std::ofstream(path) << "saved";

  EXPECT_EQ(writeChange({path, "older", "fixed"}), "it has changed since it was read");
  EXPECT_EQ(contents(), "saved");
  EXPECT_EQ(writeChange({path, "saved", "fixed"}), std::nullopt);
  EXPECT_EQ(contents(), "fixed");
  EXPECT_EQ(std::filesystem::remove_all(folder), 2) << "a temporary file was left behind";
}

} // namespace
} // namespace durable::fix
