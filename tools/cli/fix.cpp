#include "tools/cli/fix.h"

#include "checks/files/paths.h"
#include "parsers/text.h"
#include "tools/lib/fix/diff.h"
#include "tools/lib/fix/write.h"
#include "tools/lib/fix/yaml.h"
#include "tools/lib/output/terminal.h"

#include <cerrno>
#include <fstream>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/MemoryBuffer.h>
#include <sstream>
#include <system_error>

namespace durable::cli {
namespace {

void say(Host& host, std::string_view message) {
  host.err << "durable-tidy: " << output::printable(message) << "\n";
}

/// A device or a pipe holds nothing to lose, and neither does an empty file.
bool mayHoldOtherText(const std::string& path) {
  if (!llvm::sys::fs::is_regular_file(path))
    return false;
  const auto file = llvm::MemoryBuffer::getFile(path);
  return !file || ((*file)->getBufferSize() > 0 && !fix::isYamlOfFixes((*file)->getBuffer()));
}

void exportPlan(const fix::Plan& plan, const std::string& name, const Host& host) {
  const std::string path = paths::join(host.workingFolder, name);
  if (mayHoldOtherText(path))
    throw UsageError(concat(ticked(name),
                            " is not a file of exported fixes, so --export-fixes left it alone; "
                            "name the YAML file to write"));
  std::ofstream file(path, std::ios::binary);
  if (!(file << fix::toYaml(plan)).flush())
    throw UsageError(
        concat(ticked(name), " could not be written (", std::generic_category().message(errno), ")"));
}

/// Takes the changes that could not be written out of the plan.
void writePlan(fix::Plan& plan) {
  std::erase_if(plan.changes, [&](const fix::FileChange& change) {
    const std::optional<std::string> cause = fix::writeChange(change);
    if (cause)
      plan.refused.emplace_back(change.path, *cause);
    return cause.has_value();
  });
}

std::string summaryOf(const fix::Plan& plan, std::string_view verb) {
  size_t fixes = 0;
  for (const fix::FileChange& change : plan.changes)
    fixes += change.fixes;
  const std::string done = fixes == 0 ? concat(verb, " no fixes")
                                      : concat(verb, " ", counted(fixes, "fix", "fixes"), " in ",
                                               counted(plan.changes.size(), "file", "files"));
  return plan.unsafeLeft == 0 ? done
                              : concat(done, "; --unsafe-fixes has ", std::to_string(plan.unsafeLeft),
                                       " more to review (--diff --unsafe-fixes shows them)");
}

/// A terminal gets no control characters from the code. A pipe gets the patch exactly.
std::string coloured(std::string_view patch) {
  std::string text;
  std::istringstream lines{std::string(patch)};
  for (std::string line; std::getline(lines, line);) {
    if (line.ends_with('\r'))
      line.pop_back();
    const std::string_view colour = line.starts_with('+')   ? "32"
                                    : line.starts_with('-') ? "31"
                                    : line.starts_with('@') ? "36"
                                                            : "0";
    text += concat("\033[", colour, "m", output::printable(line), "\033[0m\n");
  }
  return text;
}

} // namespace

bool runFixes(const FixOptions& options, const std::function<Checked()>& checkAgain, Checked& checked,
              Host& host) {
  if (!options.writes() && !options.diff && options.exportFile.empty())
    return true;
  const Analysis& analysis = *checked.analysis;
  fix::Plan plan =
      fix::planFixes(host.fileSystem, analysis, checked.report, options.unsafeFixes, checked.spared);
  if (!options.exportFile.empty())
    exportPlan(plan, options.exportFile, host);
  if (options.writes())
    writePlan(plan);
  if (options.diff)
    for (const fix::FileChange& change : plan.changes) {
      const std::string patch = fix::unifiedDiff(change, analysis.display(change.path));
      host.out << (host.useColour ? coloured(patch) : patch);
    }
  for (const auto& [path, cause] : plan.refused)
    say(host, concat(analysis.display(path), " was not fixed: ", cause));
  say(host, summaryOf(plan, options.writes() ? "applied" : options.diff ? "would apply" : "exported"));
  if (options.writes() && !plan.changes.empty())
    checked = checkAgain();
  checked.hasFailedFixes = !plan.refused.empty();
  return !options.diff;
}

} // namespace durable::cli
