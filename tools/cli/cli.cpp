// Declares every command and option. Only this file includes CLI11, which is slow to compile.
#include "tools/cli/cli.h"

#include "checks/files/paths.h"
#include "parsers/text.h"
#include "tools/cli/audit.h"
#include "tools/cli/check.h"
#include "tools/cli/graph.h"
#include "tools/cli/init.h"
#include "tools/cli/lsp.h"
#include "tools/cli/manual.h"
#include "tools/cli/review.h"
#include "tools/cli/usage.h"
#include "tools/lib/output/formats.h"
#include "tools/lib/output/terminal.h"

#include <CLI/CLI.hpp>

namespace durable::cli {
namespace {

/// An option, and those that would contradict it or have no effect beside it.
struct Exclusion {
  const char* option;
  const char* reason;
  std::vector<const char*> others;
};

void refuseTogether(const CLI::App& command, const std::vector<Exclusion>& exclusions) {
  for (const auto& [option, reason, others] : exclusions)
    for (const char* other : others)
      if (command.count(option) > 0 && command.count(other) > 0)
        throw UsageError(concat(option, " ", reason, ", so it cannot be used with ", other));
}

std::vector<Exclusion> exclusionsOfCheck() {
  const std::vector<const char*> writers{"--fix", "--write-baseline", "--prune-baseline"};
  return {
      {"--dump-class",
       "prints a class instead of findings",
       {"--format",      "--select", "--extend-select", "--ignore",         "--fail-on",
        "--staged",      "--since",  "--baseline",      "--write-baseline", "--prune-baseline",
        "--no-baseline", "--fix",    "--unsafe-fixes",  "--diff",           "--export-fixes",
        "--statistics",  "--quiet",  "--usage",         "--objects",        "--no-cache"}},
      {"--diff", "changes nothing", writers},
      {"--diff",
       "prints a patch instead of the report",
       {"--format", "--statistics", "--quiet", "--usage", "--objects"}},
      {"--export-fixes", "changes nothing", writers},
      {"--write-baseline",
       "prints no report and passes whatever it finds",
       {"--format", "--fail-on", "--statistics", "--quiet", "--usage", "--objects"}},
      {"--write-baseline",
       "records every finding afresh",
       {"--staged", "--since", "--baseline", "--prune-baseline", "--no-baseline"}},
      {"--prune-baseline", "needs every finding", {"--staged", "--since"}},
      {"--statistics", "prints no cost", {"--usage", "--objects"}},
      {"--no-baseline", "uses no baseline", {"--baseline", "--prune-baseline"}},
      {"--stdin-filename",
       "judges text that is not on disk",
       {"--staged", "--since", "--fix", "--export-fixes", "--write-baseline", "--prune-baseline"}},
  };
}

/// With an empty value, as from a variable that is not set, the command would do something else.
std::string requireText(const std::string& value) {
  return value.empty() ? "the value is empty" : "";
}

/// An option that may be repeated, each time with a comma-separated list.
void addRuleList(CLI::App& command, const std::string& name, const std::string& help,
                 const std::function<void(const std::vector<std::string>&)>& store) {
  command
      .add_option_function<std::vector<std::string>>(
          name,
          [store](const std::vector<std::string>& lists) {
            std::vector<std::string> patterns;
            for (const std::string& list : lists)
              for (const std::string_view pattern : split(list, ','))
                patterns.emplace_back(pattern);
            store(patterns);
          },
          help)
      ->allow_extra_args(false)
      ->type_name("RULES");
}

void addProjectOptions(CLI::App& command, Request& request) {
  command.add_option("paths", request.paths, "Files or folders (default: the current folder)")
      ->type_name("PATH");
  command.add_option("--env", request.environment, "Judge only this Wrangler environment")->type_name("NAME");
  command.add_option("--config", request.config, "Judge only this Wrangler config and its code")
      ->type_name("FILE");
  command
      .add_option("--threads", request.threads, "How many threads to use (default: one per core, up to 8)")
      ->type_name("N");
}

void addSelectionOptions(CLI::App& command, Selection& selection) {
  addRuleList(command, "--select", "Run only these rules: names, globs or \"all\"",
              [&](const auto& it) { selection.select = it; });
  addRuleList(command, "--extend-select", "Run these rules too",
              [&](const auto& it) { selection.extendSelect = it; });
  addRuleList(command, "--ignore", "Do not run these rules", [&](const auto& it) { selection.ignore = it; });
}

void addScopeOptions(CLI::App& command, ChangeOptions& changes, BaselineOptions& baseline) {
  command.add_flag("--staged", changes.staged, "Judge what is about to be committed");
  command
      .add_option_function<std::string>(
          "--since", [&](const std::string& name) { changes.since = name; },
          "Judge the changes since the merge base with this commit")
      ->type_name("REF");
  command.add_option("--baseline", baseline.read, "Hide the findings in this file")->type_name("FILE");
  command.add_option("--write-baseline", baseline.write, "Record today's findings in this file")
      ->type_name("FILE")
      ->check(requireText);
  command.add_flag("--prune-baseline", baseline.prune, "Remove the entries whose finding is gone");
  command.add_flag("--no-baseline", baseline.ignore, "Show what the baseline hides");
}

void addFixOptions(CLI::App& command, FixOptions& options) {
  command.add_flag("--fix", options.fix, "Apply the safe fixes, and report what remains");
  command.add_flag("--unsafe-fixes", options.unsafeFixes, "Apply the fixes that need review as well");
  command.add_flag("--diff", options.diff,
                   "Print the fixes as a patch instead of the report; change nothing");
  command
      .add_option("--export-fixes", options.exportFile,
                  "Write the fixes as YAML for clang-apply-replacements; change nothing")
      ->type_name("FILE")
      ->check(requireText);
}

void addPricingOptions(CLI::App& command, PricingOptions& options) {
  command.add_option("--usage", options.usageFile, "Put real dollars on findings, from `usage --save`")
      ->type_name("FILE")
      ->check(requireText);
  command.add_option("--objects", options.objects, "How many objects to price (default: 1)")
      ->type_name("N")
      ->check(requireText);
  command.parse_complete_callback([&command] {
    refuseTogether(command, {{"--usage", "has the real figures", {"--objects"}}});
  });
}

void addTargetOptions(CLI::App& command, review::Target& target) {
  const auto add = [&](const char* name, auto& setting, const char* type, const char* help) {
    command.add_option(name, setting, help)
        ->type_name(type)
        ->group("Where to post (default: from the CI job's variables)");
  };
  add("--forge", target.forge, "NAME", "github or gitlab");
  add("--repository", target.repository, "NAME", "OWNER/NAME, or a GitLab project's path or id");
  add("--pull-request,--merge-request", target.number, "N", "Its number");
  add("--base", target.base, "REF", "The commit that it will be merged into");
  add("--head", target.head, "REF", "Its newest commit");
  add("--api-url", target.apiUrl, "URL", "The REST API");
  add("--graphql-url", target.graphqlUrl, "URL", "GitHub's GraphQL API");
}

std::string formatHelp() {
  const std::vector<std::string_view> formats = output::formatNames();
  return concat("One of ", listed({formats.begin(), formats.end()}), "; the default is text");
}

void addCheck(CLI::App& app, Host& host, ExitStatus& status) {
  const auto options = std::make_shared<CheckOptions>();
  CLI::App& command = *app.add_subcommand("check", "Report faults (the default command)");
  command.add_option("--format", options->format, formatHelp())->type_name("FORMAT");
  addSelectionOptions(command, options->request.selection);
  command.add_option("--fail-on", options->failOn, "error, warning (the default), note or never")
      ->type_name("LEVEL");
  command.add_flag("--statistics", options->countsByRule,
                   "Count the findings of each rule instead of showing them");
  command.add_flag("--quiet", options->isQuiet, "Print only the findings that fail the run");
  addProjectOptions(command, options->request);
  command.add_flag("--no-cache", options->skipsCache, "Neither use nor keep the work of other runs");
  command.add_option("--stdin-filename", options->inputPath, "Judge standard input as the text of this file")
      ->type_name("PATH")
      ->check(requireText);
  addScopeOptions(command, options->changes, options->baseline);
  command.add_option("--dump-class", options->dumpClass, "Print what the analysis believes about a class")
      ->type_name("NAME")
      ->check(requireText);
  addFixOptions(command, options->fixes);
  addPricingOptions(command, options->pricing);
  command.callback([options, &command, &host, &status] {
    refuseTogether(command, exclusionsOfCheck());
    // With `--diff` it only prints.
    if (options->fixes.writes())
      refuseTogether(command, {{"--stdin-filename", "judges text that is not on disk", {"--unsafe-fixes"}}});
    status = runCheck(*options, host);
  });
}

void addManual(CLI::App& app, Host& host, ExitStatus& status) {
  const auto format = std::make_shared<std::string>("text");
  CLI::App& list = *app.add_subcommand("rules", "List the rules");
  list.add_option("--format", *format, "text (the default) or json")->type_name("FORMAT");
  list.callback([format, &host, &status] { status = listRules(*format, host); });
  const auto rule = std::make_shared<std::string>();
  CLI::App& command = *app.add_subcommand("explain", "Print a rule's page of the manual");
  command.add_option("rule", *rule, "A name from `durable-tidy rules`")->required()->type_name("RULE");
  command.callback([rule, &host, &status] { status = explain(*rule, host); });
}

void addGraph(CLI::App& app, Host& host, ExitStatus& status) {
  const auto options = std::make_shared<GraphOptions>();
  CLI::App& command =
      *app.add_subcommand("graph", "Draw what wakes what, and mark the loops that never decay");
  addProjectOptions(command, options->request);
  command.add_option("--format", options->format, "mermaid (the default), dot or json")->type_name("FORMAT");
  command.add_option("--class", options->className, "Draw only this class and what it touches")
      ->type_name("NAME");
  command.add_flag("--loops", options->onlyLoops, "Draw only the loops that never decay");
  command.add_flag("--detail", options->isDetailed, "Draw each entry point, not one node for each class");
  command.callback([options, &host, &status] { status = runGraph(*options, host); });
}

void addAudit(CLI::App& app, Host& host, ExitStatus& status) {
  const auto options = std::make_shared<AuditOptions>();
  CLI::App& command = *app.add_subcommand("audit", "Report what to know before moving compatibility_date");
  command
      .add_option("--to", options->targetDate,
                  concat("The date to move to (default: ", options->targetDate, ")"))
      ->type_name("DATE");
  addPricingOptions(command, options->pricing);
  command.add_option("--format", options->format, "text (the default), markdown or json")
      ->type_name("FORMAT");
  command.add_flag("--detail", options->isDetailed, "List every environment, operation, answer and note");
  addProjectOptions(command, options->request);
  command.callback([options, &host, &status] { status = runAudit(*options, host); });
}

void addUsage(CLI::App& app, Host& host, ExitStatus& status) {
  const auto options = std::make_shared<UsageOptions>();
  CLI::App& command =
      *app.add_subcommand("usage", "Price what the account really uses, and detect a runaway");
  command.footer("It reads CLOUDFLARE_API_TOKEN and CLOUDFLARE_ACCOUNT_ID.\n"
                 "Exit status: 0 for no runaway, 1 for a runaway, 2 if it could not tell.");
  command
      .add_option("--hours", options->hours,
                  concat("How many full hours to read (default: ", options->hours, ")"))
      ->type_name("N");
  command.add_option("--format", options->format, "text (the default), markdown or json")
      ->type_name("FORMAT");
  command.add_option("--save", options->saveFile, "Also write a snapshot, for --from and --usage")
      ->type_name("FILE")
      ->check(requireText);
  command.add_option("--from", options->fromFile, "Read a snapshot instead of Cloudflare")
      ->type_name("FILE")
      ->check(requireText);
  addProjectOptions(command, options->request);
  for (const auto& [name, help] : thresholdOptions())
    command.add_option(name, options->thresholds[name], help)
        ->type_name("N")
        ->check(requireText)
        ->group("What counts as a runaway");
  command.callback([options, &command, &host, &status] {
    refuseTogether(command, {{"--from", "reads a period that is already saved", {"--hours", "--save"}}});
    status = runUsage(*options, host);
  });
}

void addInit(CLI::App& app, Host& host, ExitStatus& status) {
  const auto options = std::make_shared<InitOptions>();
  CLI::App& command = *app.add_subcommand("init", "Add a pre-commit hook, and offer a baseline");
  command
      .add_option("--hook", options->manager, "husky, lefthook, pre-commit or git (default: the one in use)")
      ->type_name("MANAGER");
  command
      .add_option("--command", options->program, "How the hook starts durable-tidy: \"yarn durable-tidy\"")
      ->type_name("COMMAND");
  command.add_flag("--baseline", options->baseline, "Record today's findings unasked");
  command.add_flag("--no-baseline", options->noBaseline, "Do not offer a baseline");
  command.callback([options, &command, &host, &status] {
    refuseTogether(command, {{"--no-baseline", "writes no baseline", {"--baseline"}}});
    status = runInit(*options, host);
  });
}

void addReview(CLI::App& app, Host& host, ExitStatus& status) {
  const auto options = std::make_shared<review::Options>();
  CLI::App& command = *app.add_subcommand("review", "Comment on what a pull request introduces");
  command.footer("The token is read from GITHUB_TOKEN or GITLAB_TOKEN.");
  command.add_flag("--dry-run", options->isDryRun, "Print the comments instead of posting them");
  command.add_option("--format", options->format, formatHelp())->type_name("FORMAT");
  addSelectionOptions(command, options->request.selection);
  command
      .add_option_function<std::string>(
          "--fail-on",
          [options = options.get()](const std::string& name) { options->failOn.emplace(failOnNamed(name)); },
          "error, warning (the default), note or never")
      ->type_name("LEVEL");
  addProjectOptions(command, options->request);
  const auto pricing = std::make_shared<PricingOptions>();
  addPricingOptions(command, *pricing);
  addTargetOptions(command, options->target);
  command.callback([options, pricing, &command, &host, &status] {
    if (options->target.forge == "gitlab")
      refuseTogether(command, {{"--forge", "names GitLab", {"--graphql-url"}}});
    status = runReview(*options, *pricing, host);
  });
}

void addLsp(CLI::App& app, Host& host, ExitStatus& status) {
  const auto selection = std::make_shared<Selection>();
  CLI::App& command = *app.add_subcommand("lsp", "Serve findings to an editor, on standard input and output");
  addSelectionOptions(command, *selection);
  command.add_flag("--stdio")->description("Has no effect; some editors pass it");
  command.callback([selection, &host, &status] { status = runLsp(*selection, host); });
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
  addUsage(app, host, status);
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
