#include "tools/lib/fix/write.h"

#include "parsers/text.h"

#include <cerrno>
#include <fcntl.h>
#include <fstream>
#include <llvm/ADT/ScopeExit.h>
#include <sys/stat.h>
#include <system_error>
#include <unistd.h>

namespace durable::fix {
namespace {

namespace fs = std::filesystem;

/// Throws if a system call failed.
template <typename Result>
Result must(Result result) {
  if (result < 0)
    throw std::system_error(errno, std::generic_category());
  return result;
}

} // namespace

bool replaceFile(const fs::path& path, std::string_view text, fs::perms added,
                 const std::function<bool()>& isWanted) {
  const fs::path target = fs::weakly_canonical(path);
  const fs::path temporary = target.parent_path() / concat(".durable-tidy-", std::to_string(getpid()));
  const int descriptor = must(open(temporary.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666));
  const auto tidyUp = llvm::make_scope_exit([&] {
    close(descriptor);
    unlink(temporary.c_str());
  });
  struct stat model {};
  must(fs::exists(target) ? stat(target.c_str(), &model) : fstat(descriptor, &model));
  // Only root may give a file away, and anyone else's edit makes the file theirs in an editor too.
  [[maybe_unused]] const int ownership = fchown(descriptor, model.st_uid, model.st_gid);
  must(fchmod(descriptor, model.st_mode | static_cast<mode_t>(added)));
  while (!text.empty())
    text.remove_prefix(must(write(descriptor, text.data(), text.size())));
  must(fsync(descriptor));
  if (isWanted && !isWanted())
    return false;
  fs::rename(temporary, target);
  return true;
}

std::optional<std::string> writeChange(const FileChange& change) {
  const auto isUnchanged = [&] {
    std::ifstream file(change.path, std::ios::binary);
    return std::string(std::istreambuf_iterator<char>(file), {}) == change.before;
  };
  try {
    // Renaming over a file needs no right to write it, and root has that right on any file.
    constexpr fs::perms anyWrite = fs::perms::owner_write | fs::perms::group_write | fs::perms::others_write;
    if ((fs::status(change.path).permissions() & anyWrite) == fs::perms::none)
      return "it is read-only";
    must(access(change.path.c_str(), W_OK));
    if (!replaceFile(change.path, change.after, fs::perms::none, isUnchanged))
      return "it has changed since it was read";
    return std::nullopt;
  } catch (const std::system_error& error) {
    return concat("it could not be written (", error.code().message(), ")");
  }
}

} // namespace durable::fix
