#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace durable::init {

/// Adds a shell command to the text of a hook or its config, which may be empty. Gives the same text if
/// durable-tidy runs there already, and nothing if the command cannot be added safely.
using HookEdit = std::optional<std::string>(std::string_view text, const std::string& command);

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
