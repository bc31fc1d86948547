#pragma once

#include <cstdio>
#include <memory>
#include <string>
#include <string_view>
#include <sys/types.h>
#include <vector>

namespace durable::git {

/// A running `git`. No shell sees the arguments.
class Process {
public:
  /// The variable named `hidden` is left out of its environment. Throws `UsageError` if git cannot be
  /// started.
  Process(const std::string& folder, std::vector<std::string> arguments, std::string_view hidden = {});
  ~Process();
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;

  /// `finish` then stops a git that has been silent for so long. Zero means no limit.
  void giveUpAfter(int seconds) const;
  bool write(std::string_view text) const;
  /// Without its line end. Empty at the end of the output.
  std::string readLine();
  /// Shorter than `size` only at the end of the output.
  std::string read(size_t size);

  struct Outcome {
    bool succeeded = false;
    std::string output;
    /// The first line of its standard error.
    std::string complaint;
  };
  /// Ends its input, reads the rest of its output, and waits for it.
  Outcome finish();

private:
  using Stream = std::unique_ptr<FILE, int (*)(FILE*)>;

  pid_t id_ = 0;
  /// One socket is both its input and its output, because a socket can be written without risking SIGPIPE.
  Stream channel_{nullptr, std::fclose};
  Stream errors_{std::tmpfile(), std::fclose};
};

} // namespace durable::git
