#include "tools/cli/manual.h"

#include "rules/rules.h"
#include "tools/lib/output/formats.h"
#include "tools/lib/output/page.h"

#include <iomanip>

namespace durable::cli {

ExitStatus listRules(const std::string& format, Host& host) {
  requireChoice("--format", format, {"text", "json"});
  if (format == "json") {
    host.out << output::json(rules::all());
    return Clean;
  }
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
  host.out << output::standalonePage(ruleNamed(rules::all(), rule));
  return Clean;
}

} // namespace durable::cli
