#include "tools/lib/init/edits.h"

#include "checks/files/paths.h"
#include "parsers/config/document.h"
#include "parsers/config/json_string.h"
#include "parsers/text.h"
#include "tools/lib/init/shell_outline.h"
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

/// Git runs a hook that has no `#!` line with the shell, unless it is a compiled program.
bool isShellScript(const Lines& lines) {
  if (lines.text().find('\0') != std::string::npos)
    return false;
  return lines.size() == 0 || !lines[0].starts_with("#!") ||
         std::ranges::any_of(split(lines[0].substr(2), ' '), [](std::string_view word) {
           return isOneOf(paths::name(word), {"sh", "bash", "dash", "ksh", "zsh"});
         });
}

/// How many statements can come before the command. As many as possible, so that it finds the `PATH` that
/// they set and judges what lint-staged has staged again, but none that could skip it.
size_t statementsToFollow(const std::vector<ShellStatement>& statements) {
  size_t count = std::ranges::find_if(
                     statements, [](const ShellStatement& it) { return it.mayPass || it.changesFolder; }) -
                 statements.begin();
  // Before the `PATH` is set it might not be found at all, which is worse than sharing a reason to skip.
  for (size_t next = count; next < statements.size(); ++next) {
    const ShellStatement& statement = statements[next];
    if (statement.changesFolder || (statement.mayPass && statement.isSimple))
      break;
    if (statement.setsPath && !statement.mayPass)
      count = next + 1;
  }
  while (count > 0 && count < statements.size() && statements[count].readsStatus)
    --count;
  return count;
}

/// `stopsAtFailure` says that the script is run with `sh -e`.
std::optional<std::string> addToScript(Lines lines, const Command& command, bool stopsAtFailure) {
  if (runsUs(lines, 0, lines.size()))
    return lines.text();
  const auto statements = isShellScript(lines) ? statementsOf(lines) : std::nullopt;
  if (!statements)
    return std::nullopt;
  const size_t count = statementsToFollow(*statements);
  const bool isLast = count == statements->size();
  const bool failsByItself = stopsAtFailure && !contains(lines.text(), "set +");
  std::vector<std::string> added{command.guarded()};
  // The status of the last statement was the hook's verdict. `sh -e` overlooks a failure before `&&`.
  if (isLast && count > 0 && !(failsByItself && statements->back().isSimple))
    added.insert(added.begin(), "[ $? -eq 0 ] || exit 1");
  const size_t top = lines.size() > 0 && lines[0].starts_with("#!") ? 1 : 0;
  lines.insert(isLast ? lines.size() : count > 0 ? (*statements)[count - 1].end : top, added);
  return lines.text();
}

} // namespace

std::string Command::guarded() const {
  // No status tells of a missing program: the shell, the loader and each package manager have their own. So
  // after a failure it is asked for its version. There are no quotes or braces, which lefthook would take up.
  return concat(plain(), " || if ", program, " --version >/dev/null 2>&1; then exit 1; ",
                "else echo durable-tidy could not be run, so this commit was not checked >&2; fi");
}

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

std::optional<std::string> addToPreCommitConfig(std::string_view text, const Command& command) {
  Lines lines(text);
  if (runsUs(lines, 0, lines.size()))
    return lines.text();
  const std::optional<Block> repos = openKey(lines, documentOf(lines), "repos");
  if (!repos)
    return std::nullopt;
  // pre-commit starts no shell itself, and appends any `args`.
  const Command script{command.program, command.arguments + " \"$@\""};
  // Without `always_run`, a commit that only deletes files would not be checked. Without `verbose`, the
  // warning would be hidden.
  lines.insert(repos->end,
               {"- repo: local", "  hooks:", "    - id: durable-tidy", "      name: durable-tidy",
                "      entry: " + yamlString(concat("sh -c ", shellWord(script.guarded()), " sh")),
                "      language: system", "      pass_filenames: false", "      always_run: true",
                "      verbose: true"},
               repos->indentation);
  return ifValidYaml(lines);
}

std::optional<std::string> addToLefthookYaml(std::string_view text, const Command& command) {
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
  lines.insert(
      list->end,
      {hasJobs ? "- name: durable-tidy" : "durable-tidy:", "  run: " + yamlString(command.guarded())},
      list->indentation);
  return ifValidYaml(lines);
}

std::optional<std::string> addToLefthookToml(std::string_view text, const Command& command) {
  const SourceFile before("", std::string(text));
  const config::Document document = config::readToml(before);
  for (const std::string_view list : {"commands", "jobs"})
    for (const config::Value& entry : document.root["pre-commit"][list].items)
      if (runsDurableTidy(entry.key) || runsDurableTidy(entry["run"].text))
        return std::string(text);
  Lines lines(text);
  lines.insert(lines.size(),
               {"", "[pre-commit.commands.durable-tidy]", "run = " + config::jsonString(command.guarded())});
  return config::readToml(SourceFile("", lines.text())).error ? std::nullopt : std::optional(lines.text());
}

std::optional<std::string> addToHuskyScript(std::string_view text, const Command& command) {
  return addToScript(Lines(text), command, true);
}

std::optional<std::string> addToShellHook(std::string_view text, const Command& command) {
  return addToScript(Lines(text.empty() ? "#!/bin/sh\n" : text), command, false);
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
