#include "tools/review/review.h"

#include "parsers/text.h"
#include "tools/cli/options.h"
#include "tools/output/formats.h"

#include <CLI/CLI.hpp>

namespace durable::cli {
namespace {

std::string variable(const char* name) {
  const char* value = std::getenv(name);
  return value ? value : "";
}

ExitStatus reviewChange(review::Options options, Host& host) {
  requireChoice("--format", options.format, output::formatNames());
  if (!options.target.forge.empty())
    requireChoice("--forge", options.target.forge, {"github", "gitlab"});
  Files files(host.fileSystem);
  options.target = review::completeTarget(options.target, variable, files, options.isDryRun);
  options.request.workingFolder = host.workingFolder;
  options.paint = {host.useColour};
  return review::run(options, host.out, host.err) ? HasFindings : Clean;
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

} // namespace

void addReview(CLI::App& app, Host& host, ExitStatus& status) {
  const auto options = std::make_shared<review::Options>();
  const std::vector<std::string_view> formats = output::formatNames();
  CLI::App& command = *app.add_subcommand("review", "Comment on what a pull request introduces");
  command.footer("The token is read from GITHUB_TOKEN or GITLAB_TOKEN.");
  command.add_flag("--dry-run", options->isDryRun, "Print the comments instead of posting them");
  command.add_option("--format", options->format, listed({formats.begin(), formats.end()}))
      ->type_name("FORMAT");
  addSelectionOptions(command, options->request.selection);
  command
      .add_option_function<std::string>(
          "--fail-on",
          [options = options.get()](const std::string& name) { options->failOn.emplace(failOnNamed(name)); },
          "error, warning (the default), note or never")
      ->type_name("LEVEL");
  addProjectOptions(command, options->request);
  addTargetOptions(command, options->target);
  command.callback([options, &host, &status] { status = reviewChange(*options, host); });
}

} // namespace durable::cli
