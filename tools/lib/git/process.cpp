#include "tools/lib/git/process.h"

#include "checks/report/finding.h"
#include "parsers/text.h"

#include <array>
#include <cerrno>
#include <csignal>
#include <cstring>
#include <fcntl.h>
#include <mutex>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

extern char** environ; // NOLINT(readability-redundant-declaration): only glibc's headers declare it.

namespace durable::git {
namespace {

[[noreturn]] void failToStart(int error) {
  throw UsageError(concat("git could not be started (", std::strerror(error), ")"));
}

std::string lineOf(FILE* stream) {
  std::string line;
  for (int c = std::getc(stream); c != EOF && c != '\n'; c = std::getc(stream))
    line += static_cast<char>(c);
  return line;
}

} // namespace

Process::Process(const std::string& folder, std::vector<std::string> arguments, std::string_view hidden) {
  // Without the setting, `git diff` lists files that were only touched.
  arguments.insert(arguments.begin(),
                   {"git", "--no-optional-locks", "-c", "diff.autoRefreshIndex=true", "-C", folder});
  std::vector<char*> words(arguments.size() + 1);
  std::ranges::transform(arguments, words.begin(), [](std::string& it) { return it.data(); });
  std::vector<char*> variables;
  for (char** variable = environ; *variable; ++variable)
    if (!std::string_view(*variable).starts_with(concat(hidden, "=")))
      variables.push_back(*variable);
  variables.push_back(nullptr);

  // POSIX makes a socket and hides it from children in two steps. A git that another thread started between
  // them would hold it open.
  static std::mutex starting;
  const std::lock_guard lock(starting);
  std::array<int, 2> ends{};
  if (!errors_ || socketpair(AF_UNIX, SOCK_STREAM, 0, ends.data()) != 0)
    failToStart(errno);
  for (const int end : ends)
    fcntl(end, F_SETFD, FD_CLOEXEC);
  channel_.reset(fdopen(ends[0], "r"));
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, ends[1], STDIN_FILENO);
  posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&actions, fileno(errors_.get()), STDERR_FILENO);
  const int error = posix_spawnp(&id_, "git", &actions, nullptr, words.data(), variables.data());
  posix_spawn_file_actions_destroy(&actions);
  close(ends[1]);
  if (error != 0)
    failToStart(error);
}

Process::~Process() {
  if (id_ != 0)
    finish();
}

void Process::giveUpAfter(int seconds) const {
  const timeval limit{.tv_sec = seconds, .tv_usec = 0};
  setsockopt(fileno(channel_.get()), SOL_SOCKET, SO_RCVTIMEO, &limit, sizeof limit);
}

bool Process::write(std::string_view text) const {
  return send(fileno(channel_.get()), text.data(), text.size(), MSG_NOSIGNAL) == std::ssize(text);
}

std::string Process::readLine() {
  return lineOf(channel_.get());
}

std::string Process::read(size_t size) {
  std::string text(size, '\0');
  text.resize(std::fread(text.data(), 1, size, channel_.get()));
  return text;
}

Process::Outcome Process::finish() {
  constexpr size_t chunk = size_t{1} << 16;
  shutdown(fileno(channel_.get()), SHUT_WR);
  Outcome outcome;
  for (std::string part = read(chunk); !part.empty(); part = read(chunk))
    outcome.output += part;
  if (std::ferror(channel_.get()) != 0)
    kill(id_, SIGKILL);
  int status = 0;
  outcome.succeeded = waitpid(id_, &status, 0) == id_ && status == 0;
  id_ = 0;
  std::rewind(errors_.get());
  outcome.complaint = lineOf(errors_.get());
  return outcome;
}

} // namespace durable::git
