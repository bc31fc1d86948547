#include "checks/project/paths.h"
#include "parsers/text.h"
#include "tools/cli/commands.h"
#include "tools/output/terminal.h"

#include <CLI/CLI.hpp>

namespace durable::cli {
namespace {

/// An option that may be repeated, each time with a comma-separated list.
void addRuleList(CLI::App& command, const std::string& name, const std::string& help,
                 const std::function<void(const std::vector<std::string>&)>& store) {
  command.add_option_function<std::vector<std::string>>(name, [store](const std::vector<std::string>& lists) {
    std::vector<std::string> patterns;
    for (const std::string& list : lists)
      for (const std::string_view pattern : split(list, ','))
        patterns.emplace_back(pattern);
    store(patterns);
  }, help)->allow_extra_args(false)->type_name("RULES");
}

/// The options that say which project to read.
void addProjectOptions(CLI::App& command, Request& request) {
  command.add_option("paths", request.paths, "Files or folders (default: the current folder)")->type_name("PATH");
  command.add_option("--env", request.environment, "Judge only this Wrangler environment")->type_name("NAME");
  command.add_option("--config", request.config, "Read only this Wrangler config")->type_name("FILE");
  command.add_option("--threads", request.threads, "How many threads to use (default: one per core)")->type_name("N");
}

void addCheck(CLI::App& app, Host& host, ExitStatus& status) {
  const auto options = std::make_shared<CheckOptions>();
  Selection& selection = options->request.selection;
  CLI::App& command = *app.add_subcommand("check", "Report faults (the default command)");
  command.add_option("--format", options->format, "text, concise or json")->type_name("FORMAT");
  addRuleList(command, "--select", "Run only these rules: names, globs or \"all\"", [&](const auto& it) { selection.select = it; });
  addRuleList(command, "--extend-select", "Run these rules too", [&](const auto& it) { selection.extendSelect = it; });
  addRuleList(command, "--ignore", "Do not run these rules", [&](const auto& it) { selection.ignore = it; });
  command.add_option("--fail-on", options->failOn, "error, warning (the default), note or never")->type_name("LEVEL");
  addProjectOptions(command, options->request);
  command.add_option("--dump-class", options->dumpClass, "Print what the analysis believes about a class")->type_name("NAME");
  command.callback([options, &host, &status] { status = check(*options, host); });
}

void addManual(CLI::App& app, Host& host, ExitStatus& status) {
  app.add_subcommand("rules", "List the rules")->callback([&] { status = listRules(host); });
  const auto rule = std::make_shared<std::string>();
  CLI::App& command = *app.add_subcommand("explain", "Print a rule's page of the manual");
  command.add_option("rule", *rule, "A name from `durable-tidy rules`")->required()->type_name("RULE");
  command.callback([rule, &host, &status] { status = explain(*rule, host); });
}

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
      throw UsageError(concat("unknown option ", ticked(name), suggestion(name, {known.begin(), known.end()})));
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
