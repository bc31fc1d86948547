#pragma once

#include "checks/files/files.h"
#include "tools/lib/git/repository.h"
#include "tools/lib/init/edits.h"

namespace durable::init {

/// What must be written so that a command runs before each commit.
struct HookPlan {
  std::string_view manager;
  std::string path;
  /// Nothing if the file runs durable-tidy already.
  std::optional<std::string> text;
  /// Git runs the file itself, so it must be executable. Otherwise it is a file to commit.
  bool isGitsOwn = false;
  /// The command that makes git call the manager, if git does not call it yet.
  std::string_view activation;
};

std::vector<std::string_view> managerNames();

/// Empty if there is no such file. Throws `UsageError` if there is one that cannot be read.
std::string textToEdit(Files& disk, const std::string& path);

/// An empty `manager` means the one in use. Throws `UsageError`, saying what to add by hand, if the change
/// could do harm.
HookPlan planHook(const git::Repository& repository, Files& disk, std::string_view manager,
                  const Command& command);

} // namespace durable::init
