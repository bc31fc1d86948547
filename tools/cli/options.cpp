#include "tools/cli/options.h"

#include "parsers/text.h"

#include <CLI/CLI.hpp>

namespace durable::cli {
namespace {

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

} // namespace

void addProjectOptions(CLI::App& command, Request& request) {
  command.add_option("paths", request.paths, "Files or folders (default: the current folder)")
      ->type_name("PATH");
  command.add_option("--env", request.environment, "Judge only this Wrangler environment")->type_name("NAME");
  command.add_option("--config", request.config, "Read only this Wrangler config")->type_name("FILE");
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

} // namespace durable::cli
