#include "checks/project/paths.h"
#include "parsers/text.h"
#include "tools/cli/options.h"
#include "tools/output/terminal.h"

#include <CLI/CLI.hpp>

namespace durable::cli {
namespace {

std::vector<std::string_view> commandNames(const CLI::App& app) {
  std::vector<std::string_view> names;
  for (const CLI::App* command : app.get_subcommands({}))
    names.push_back(command->get_name());
  return names;
}

/// Puts `check` in front of arguments that name no command.
void addDefaultCommand(const CLI::App& app, std::vector<std::string>& arguments, const Host& host) {
  const std::string first = arguments.empty() ? "." : arguments[0];
  const std::vector<std::string_view> commands = commandNames(app);
  if (std::ranges::count(commands, first) > 0 || isOneOf(first, {"-h", "--help", "--version"}))
    return;
  const std::string hint = first.starts_with('-') ? "" : suggestion(first, commands);
  if (!hint.empty() && !Files(host.fileSystem).exists(paths::join(host.workingFolder, first)))
    throw UsageError(concat(ticked(first), " is neither a command nor a path", hint));
  arguments.insert(arguments.begin(), "check");
}

void rejectUnknownOptions(const CLI::App& app, const std::vector<std::string>& arguments) {
  if (arguments[0].starts_with('-'))
    return;
  std::vector<std::string> known;
  for (const CLI::Option* option : app.get_subcommand(arguments[0])->get_options())
    for (const std::string& name : option->get_lnames())
      known.push_back("--" + name);
  for (const std::string& argument : arguments) {
    const std::string name = argument.substr(0, argument.find('='));
    if (name == "--")
      return;
    if (name.starts_with("--") && std::ranges::count(known, name) == 0)
      throw UsageError(
          concat("unknown option ", ticked(name), suggestion(name, {known.begin(), known.end()})));
  }
}

} // namespace

ExitStatus run(std::vector<std::string> arguments, Host& host) {
  CLI::App app("Finds where Cloudflare Durable Objects lose work or run up a bill.", "durable-tidy");
  app.set_version_flag("--version", "durable-tidy " DURABLE_VERSION);
  app.require_subcommand(1);
  app.footer("With no command, `check` runs. `durable-tidy check --help` lists its options.");
  ExitStatus status = Clean;
  addCheck(app, host, status);
  addManual(app, host, status);
  addGraph(app, host, status);
  addAudit(app, host, status);
  addInit(app, host, status);
  addReview(app, host, status);
  addLsp(app, host, status);
  try {
    addDefaultCommand(app, arguments, host);
    rejectUnknownOptions(app, arguments);
    std::ranges::reverse(arguments);
    app.parse(arguments);
    return status;
  } catch (const CLI::Success& request) {
    app.exit(request, host.out, host.err);
    return Clean;
  } catch (const std::runtime_error& error) {
    host.err << "durable-tidy: " << output::printable(error.what()) << "\n";
    return Failed;
  }
}

} // namespace durable::cli
