#include "tools/fix/write.h"

#include "parsers/text.h"

#include <llvm/Support/FileSystem.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/raw_ostream.h>
#include <unistd.h>

namespace durable::fix {
namespace {

namespace fs = llvm::sys::fs;

std::error_code fill(int descriptor, const std::string& text, const fs::file_status& original) {
  llvm::raw_fd_ostream stream(descriptor, false);
  stream << text;
  stream.flush();
  if (const std::error_code error = stream.error()) {
    stream.clear_error();
    return error;
  }
  // Only root may give a file away, and anyone else's edit makes the file theirs in an editor too.
  static_cast<void>(fs::changeFileOwnership(descriptor, original.getUser(), original.getGroup()));
  if (fsync(descriptor) != 0)
    return {errno, std::generic_category()};
  return fs::setPermissions(descriptor, original.permissions());
}

std::string cannotWrite(std::string_view cause) {
  return concat("it cannot be written (", cause, ")");
}

} // namespace

std::optional<std::string> writeChange(const FileChange& change) {
  llvm::SmallString<256> path;
  fs::file_status original;
  std::error_code error = fs::real_path(change.path, path);
  if (error || (error = fs::status(path, original)) || (error = fs::access(path, fs::AccessMode::Write)))
    return cannotWrite(error.message());
  if ((original.permissions() & fs::all_write) == fs::no_perms)
    return "it is read-only";

  // Not `TempFile`, whose pattern would take a `%` in the folder's name for a placeholder.
  std::string temporary = concat(std::string_view(path.str()), ".durable-tidy-XXXXXX");
  const int descriptor = mkstemp(temporary.data());
  if (descriptor < 0)
    return cannotWrite(std::generic_category().message(errno));
  error = fill(descriptor, change.after, original);
  close(descriptor);

  // As late as can be, so that an editor's save has the least time to slip in between.
  const auto current = llvm::MemoryBuffer::getFile(path, false, false, true);
  const bool isUnchanged = current && (*current)->getBuffer() == change.before;
  if (!error && isUnchanged && !(error = fs::rename(temporary, path)))
    return std::nullopt;
  static_cast<void>(fs::remove(temporary));
  return error ? cannotWrite(error.message()) : "it has changed since it was read";
}

} // namespace durable::fix
