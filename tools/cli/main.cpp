#include "tools/cli/cli.h"

#include <cstdlib>
#include <iostream>
#include <llvm/Support/VirtualFileSystem.h>
#include <unistd.h>

namespace {

bool wantsColour() {
  const char* noColour = std::getenv("NO_COLOR");
  const char* terminal = std::getenv("TERM");
  return isatty(STDOUT_FILENO) != 0 && (!noColour || *noColour == '\0') &&
         (!terminal || std::string_view(terminal) != "dumb");
}

} // namespace

int main(int argc, char** argv) {
  const auto disk = llvm::vfs::getRealFileSystem();
  const auto workingFolder = disk->getCurrentWorkingDirectory();
  if (!workingFolder) {
    std::cerr << "durable-tidy: the working folder cannot be read (" << workingFolder.getError().message()
              << ")\n";
    return durable::cli::Failed;
  }
  durable::cli::Host host{*disk, *workingFolder, std::cout, std::cerr, wantsColour(), true};
  const int status = durable::cli::run({argv + 1, argv + argc}, host);
  if (!std::cout.flush()) {
    std::cerr << "durable-tidy: the report could not be written\n";
    return durable::cli::Failed;
  }
  return status;
}
