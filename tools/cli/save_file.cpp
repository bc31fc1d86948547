#include "tools/cli/save_file.h"

#include "parsers/text.h"
#include "tools/lib/fix/write.h"

namespace durable::cli {

void saveFile(const std::string& path, std::string_view text, bool makeExecutable) {
  namespace fs = std::filesystem;
  constexpr fs::perms executable = fs::perms::owner_exec | fs::perms::group_exec | fs::perms::others_exec;
  try {
    fs::create_directories(fs::weakly_canonical(path).parent_path());
    fix::replaceFile(path, text, makeExecutable ? executable : fs::perms::none);
  } catch (const std::system_error& error) {
    throw UsageError(concat(ticked(path), " could not be written (", error.code().message(), ")"));
  }
}

} // namespace durable::cli
