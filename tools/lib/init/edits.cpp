#include "tools/lib/init/edits.h"

#include "checks/files/paths.h"
#include "parsers/config/document.h"
#include "parsers/config/json_string.h"
#include "parsers/text.h"
#include "tools/lib/init/yaml_outline.h"

namespace durable::init {
namespace {

bool isAnything(std::string_view /*line*/) {
  return true;
}

bool runsUs(const Lines& lines, size_t begin, size_t end) {
  return lines.findCode(runsDurableTidy, begin) < end;
}

std::optional<std::string> ifValidYaml(const Lines& lines) {
  return isValidYaml(lines.text()) ? std::optional(lines.text()) : std::nullopt;
}

/// Git runs a hook that has no `#!` line with the shell.
bool isShellScript(const Lines& lines) {
  return lines.size() == 0 || !lines[0].starts_with("#!") ||
         std::ranges::any_of(split(lines[0].substr(2), ' '), [](std::string_view word) {
           return isOneOf(paths::name(word), {"sh", "bash", "dash", "ksh", "zsh"});
         });
}

/// At the end, the command could come after an `exit`, or hide the status of the command before it.
std::string runFirst(Lines lines, const std::string& command) {
  const bool hasInterpreter = lines.size() > 0 && lines[0].starts_with("#!");
  lines.insert(hasInterpreter ? 1 : 0, {command + " || exit $?"});
  return lines.text();
}

} // namespace

bool runsDurableTidy(std::string_view line) {
  constexpr std::string_view name = "durable-tidy";
  line = line.substr(0, line.find(" #"));
  if (trim(line).starts_with("echo ") && line.find_first_of("&;|") == std::string_view::npos)
    return false;
  for (size_t at = line.find(name); at != std::string_view::npos; at = line.find(name, at + 1)) {
    const std::string_view rest = line.substr(at + name.size());
    if (rest.empty() || rest.find_first_of(" \t\"':;@") == 0 || rest == "-system")
      return true;
  }
  return false;
}

std::optional<std::string> addToPreCommitConfig(std::string_view text, const std::string& command) {
  Lines lines(text);
  if (runsUs(lines, 0, lines.size()))
    return lines.text();
  const std::optional<Block> repos = openKey(lines, documentOf(lines), "repos");
  if (!repos)
    return std::nullopt;
  // Without `always_run`, a commit that only deletes files would not be checked.
  lines.insert(repos->end,
               {"- repo: local", "  hooks:", "    - id: durable-tidy", "      name: durable-tidy",
                "      entry: " + yamlString(command), "      language: system",
                "      pass_filenames: false", "      always_run: true"},
               repos->indentation);
  return ifValidYaml(lines);
}

std::optional<std::string> addToLefthookYaml(std::string_view text, const std::string& command) {
  Lines lines(text);
  const std::optional<Block> hook = openKey(lines, documentOf(lines), "pre-commit");
  if (!hook)
    return std::nullopt;
  if (runsUs(lines, hook->begin, hook->end))
    return lines.text();
  const bool hasJobs = hasKey(lines, *hook, "jobs");
  const std::optional<Block> list = openKey(lines, *hook, hasJobs ? "jobs" : "commands");
  if (!list)
    return std::nullopt;
  lines.insert(list->end,
               {hasJobs ? "- name: durable-tidy" : "durable-tidy:", "  run: " + yamlString(command)},
               list->indentation);
  return ifValidYaml(lines);
}

std::optional<std::string> addToLefthookToml(std::string_view text, const std::string& command) {
  const SourceFile before("", std::string(text));
  const config::Document document = config::readToml(before);
  for (const std::string_view list : {"commands", "jobs"})
    for (const config::Value& entry : document.root["pre-commit"][list].items)
      if (runsDurableTidy(entry.key) || runsDurableTidy(entry["run"].text))
        return std::string(text);
  Lines lines(text);
  lines.insert(lines.size(),
               {"", "[pre-commit.commands.durable-tidy]", "run = " + config::jsonString(command)});
  return config::readToml(SourceFile("", lines.text())).error ? std::nullopt : std::optional(lines.text());
}

std::optional<std::string> addToHuskyScript(std::string_view text, const std::string& command) {
  Lines lines(text);
  if (runsUs(lines, 0, lines.size()))
    return lines.text();
  // Husky stops at the first command that fails, except in these cases.
  const auto isIrregular = [](std::string_view line) {
    return containsName(line, "exit") || containsName(line, "exec") || contains(line, "&&") ||
           contains(line, "set +");
  };
  if (lines.findCode(isIrregular) < lines.size())
    return runFirst(lines, command);
  // Last, to judge what lint-staged has formatted and staged again.
  lines.insert(lines.size(), {command});
  return lines.text();
}

std::optional<std::string> addToShellHook(std::string_view text, const std::string& command) {
  const Lines lines(text.empty() ? "#!/bin/sh\n" : text);
  if (runsUs(lines, 0, lines.size()))
    return lines.text();
  return isShellScript(lines) ? std::optional(runFirst(lines, command)) : std::nullopt;
}

std::string addBaselineSetting(std::string_view text, std::string_view fileName) {
  // Before any table, whose member it would otherwise be, and before the comment on the first setting.
  Lines lines(text);
  size_t at = lines.findCode(isAnything);
  while (at > 0 && at < lines.size() && !trim(lines[at - 1]).empty())
    --at;
  lines.insert(at, {"baseline = " + config::jsonString(fileName)});
  return lines.text();
}

std::string shellWord(std::string_view text) {
  if (std::ranges::all_of(text,
                          [](char c) { return c != '$' && (isNameCharacter(c) || (c >= '-' && c <= '/')); }))
    return std::string(text);
  std::string quoted = "'";
  for (const char c : text)
    quoted += c == '\'' ? "'\\''" : std::string(1, c);
  return quoted + "'";
}

} // namespace durable::init
