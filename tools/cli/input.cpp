#include "tools/cli/input.h"

#include "checks/files/edited_files.h"
#include "checks/files/files.h"
#include "checks/files/paths.h"
#include "checks/report/finding.h"
#include "parsers/limits.h"
#include "parsers/text.h"

#include <cstdio>

namespace durable::cli {

std::shared_ptr<llvm::vfs::FileSystem> withStandardInputAs(const std::string& given, const Host& host) {
  const Files files(host.fileSystem);
  const std::string path = paths::join(host.workingFolder, given);
  if (files.isFolder(path))
    throw UsageError(concat("--stdin-filename needs a file's path, but ", ticked(given), " is a folder"));
  // One byte too many is enough for the text to be refused like any long file.
  std::string text(limits::fileBytes + 1, '\0');
  text.resize(std::fread(text.data(), 1, text.size(), stdin));
  if (std::ferror(stdin) != 0)
    throw UsageError("standard input cannot be read");
  return withEdits(host.fileSystem, {{path, text}, {files.realPath(path), text}});
}

} // namespace durable::cli
