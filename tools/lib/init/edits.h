#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace durable::init {

/// What a hook runs, in the words of the shell.
struct Command {
  std::string program;
  std::string arguments;

  std::string plain() const { return program + " " + arguments; }
  /// It ends the hook if the check fails. If the program cannot be run at all, it warns and succeeds.
  std::string guarded() const;
};

/// Adds the command to the text of a hook or its config, which may be empty. Gives the same text if
/// durable-tidy runs there already, and nothing if the command cannot be added safely.
using HookEdit = std::optional<std::string>(std::string_view text, const Command& command);

HookEdit addToPreCommitConfig;
HookEdit addToLefthookYaml;
HookEdit addToLefthookToml;
HookEdit addToHuskyScript;
HookEdit addToShellHook;

/// A mention in an `echo`, or of the settings file or the baseline, does not count.
bool runsDurableTidy(std::string_view line);

/// The text of `durable-tidy.toml` with a `baseline` setting added.
std::string addBaselineSetting(std::string_view text, std::string_view fileName);

/// The text as one word of a shell command.
std::string shellWord(std::string_view text);

} // namespace durable::init
