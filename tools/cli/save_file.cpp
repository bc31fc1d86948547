#include "tools/cli/save_file.h"

#include "checks/report/finding.h"
#include "parsers/text.h"

#include <filesystem>
#include <fstream>
#include <unistd.h>

namespace durable::cli {

void saveFile(const std::string& path, std::string_view text, bool makeExecutable) {
  namespace fs = std::filesystem;
  fs::path temporary;
  try {
    const fs::path target = fs::weakly_canonical(path);
    temporary = concat(target.string(), ".", std::to_string(getpid()), ".tmp");
    fs::create_directories(target.parent_path());
    if (!(std::ofstream(temporary, std::ios::binary) << text << std::flush))
      throw std::system_error(errno, std::generic_category());
    const fs::perms executable = fs::perms::owner_exec | fs::perms::group_exec | fs::perms::others_exec;
    fs::permissions(temporary, fs::status(fs::exists(target) ? target : temporary).permissions() |
                                   (makeExecutable ? executable : fs::perms::none));
    fs::rename(temporary, target);
  } catch (const std::system_error& error) {
    std::error_code ignored;
    fs::remove(temporary, ignored);
    throw UsageError(concat(ticked(path), " could not be written (", error.code().message(), ")"));
  }
}

} // namespace durable::cli
