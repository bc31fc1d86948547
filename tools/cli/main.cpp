#include "checks/files/disk.h"
#include "tools/cli/cache.h"
#include "tools/cli/cli.h"
#include "tools/cli/progress.h"

#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <iostream>
#include <optional>
#include <string_view>
#include <unistd.h>

namespace {

bool isTerminal(int descriptor) {
  const char* terminal = std::getenv("TERM");
  return isatty(descriptor) != 0 && (!terminal || std::string_view(terminal) != "dumb");
}

bool wantsColour() {
  const char* noColour = std::getenv("NO_COLOR");
  return isTerminal(STDOUT_FILENO) && (!noColour || *noColour == '\0');
}

} // namespace

int main(int argc, char** argv) {
  // A reader that leaves early, such as `head`, must not end the run or change its status.
  std::signal(SIGPIPE, SIG_IGN);
  // Nor must a cache that passes the limit on the size of files.
  std::signal(SIGXFSZ, SIG_IGN);
  llvm::IntrusiveRefCntPtr disk(&durable::disk());
  const auto workingFolder = disk->getCurrentWorkingDirectory();
  if (!workingFolder) {
    std::cerr << "durable-tidy: the working folder cannot be read (" << workingFolder.getError().message()
              << ")\n";
    return durable::cli::Failed;
  }
  std::optional<durable::cli::Progress> progress;
  if (isTerminal(STDERR_FILENO))
    disk = progress.emplace().watch(disk);
  durable::cli::Host host{
      *disk, *workingFolder, std::cout, std::cerr, wantsColour(), true, durable::cli::usersCacheFolder()};
  const int status = durable::cli::run({argv + 1, argv + argc}, host);
  if (!std::cout.flush() && errno != EPIPE) {
    const char* cause = std::strerror(errno);
    std::cerr << "durable-tidy: the report could not be written (" << cause << ")\n";
    return durable::cli::Failed;
  }
  return status;
}
