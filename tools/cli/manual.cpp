#include "rules/rules.h"
#include "tools/cli/options.h"

#include <CLI/CLI.hpp>
#include <iomanip>

namespace durable::cli {
namespace {

ExitStatus listRules(Host& host) {
  size_t nameWidth = 0;
  for (const Rule* rule : rules::all())
    nameWidth = std::max(nameWidth, rule->name.size());
  constexpr int levelWidth = 9;
  for (const Rule* rule : rules::all())
    host.out << std::left << std::setw(static_cast<int>(nameWidth) + 2) << rule->name << std::setw(levelWidth)
             << (rule->optIn ? "opt-in" : nameOf(rule->severity)) << rule->summary << "\n";
  return Clean;
}

ExitStatus explain(const std::string& rule, Host& host) {
  host.out << rules::pageOf(ruleNamed(rules::all(), rule));
  return Clean;
}

} // namespace

void addManual(CLI::App& app, Host& host, ExitStatus& status) {
  app.add_subcommand("rules", "List the rules")->callback([&] { status = listRules(host); });
  const auto rule = std::make_shared<std::string>();
  CLI::App& command = *app.add_subcommand("explain", "Print a rule's page of the manual");
  command.add_option("rule", *rule, "A name from `durable-tidy rules`")->required()->type_name("RULE");
  command.callback([rule, &host, &status] { status = explain(*rule, host); });
}

} // namespace durable::cli
