#include "tools/cli/init.h"

#include "checks/files/paths.h"
#include "checks/report/settings.h"
#include "parsers/text.h"
#include "tools/cli/baselines.h"
#include "tools/cli/save_file.h"
#include "tools/lib/init/edits.h"
#include "tools/lib/init/hook.h"
#include "tools/lib/output/terminal.h"

#include <cstdlib>
#include <iostream>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Program.h>
#include <unistd.h>

namespace durable::cli {
namespace {

constexpr std::string_view baselineName = "durable-tidy-baseline.json";

class Setup {
public:
  Setup(const InitOptions& options, Host& host)
      : options_(options), host_(host), disk_(host.fileSystem), repository_(host.workingFolder),
        folder_(nearestWith(settingsFileName).value_or(repository_.root())) {}

  /// Whatever can be refused comes before the first write.
  void run() {
    const std::optional<init::Command> installed = installedCommand();
    const std::string ownPath = llvm::sys::fs::getMainExecutable("durable-tidy", nullptr);
    const init::HookPlan hook = init::planHook(repository_, disk_, options_.manager,
                                               installed.value_or(commandFor(init::shellWord(ownPath))));
    const auto analysis = analyseFolder();

    if (hook.text) {
      write(hook.path, *hook.text, hook.isGitsOwn);
      host_.out << "Added a " << hook.manager << " hook to " << display(hook.path) << ".\n";
      if (!installed)
        host_.out << "It names this copy of durable-tidy by its full path, because there is none in "
                     "node_modules or on the PATH.\n";
    } else {
      host_.out << display(hook.path) << " runs durable-tidy already.\n";
    }
    offerBaseline(*analysis);
    if (!hook.activation.empty())
      host_.out << "Git does not call " << hook.manager << " yet. Run: " << hook.activation << "\n";
    if (!toCommit_.empty())
      host_.out << "To finish, run: git add" << toCommit_ << "\n";
  }

private:
  std::string display(std::string_view path) const {
    return output::printable(init::shellWord(paths::relative(path, repository_.folder())));
  }

  static std::string wordFor(std::string_view path, std::string_view from) {
    const std::string relative = paths::relative(path, from);
    return init::shellWord(relative.starts_with('-') ? "./" + relative : relative);
  }

  /// The folder that holds the file: the working folder, or one above it in the repository.
  std::optional<std::string> nearestWith(std::string_view file) {
    for (std::string_view folder = repository_.folder(); paths::isWithin(folder, repository_.root());
         folder = paths::parent(folder))
      if (disk_.isFile(paths::join(folder, file)))
        return std::string(folder);
    return std::nullopt;
  }

  /// The nearest package that depends on durable-tidy, where Yarn's Plug'n'Play keeps no `node_modules`.
  std::optional<std::string> yarnPackage() {
    if (!nearestWith(".pnp.cjs"))
      return std::nullopt;
    for (std::string_view folder = repository_.folder(); paths::isWithin(folder, repository_.root());
         folder = paths::parent(folder))
      for (const std::string_view list : {"devDependencies", "dependencies", "optionalDependencies"})
        if (disk_.json(paths::join(folder, "package.json"))[list]["durable-tidy"])
          return std::string(folder);
    return std::nullopt;
  }

  /// How a shell in the repository's root starts durable-tidy in anyone's checkout.
  std::optional<init::Command> installedCommand() {
    constexpr std::string_view local = "node_modules/.bin/durable-tidy";
    const std::string& root = repository_.root();
    if (!options_.program.empty())
      return commandFor(options_.program);
    if (const std::optional<std::string> folder = nearestWith(local))
      return commandFor(wordFor(paths::join(*folder, local), root));
    if (const std::optional<std::string> folder = yarnPackage())
      return commandFor(concat("yarn ", *folder == root ? "" : concat("--cwd ", wordFor(*folder, root), " "),
                               "durable-tidy"),
                        *folder);
    // npx and `yarn dlx` put their own download on the PATH, but only for this run.
    const auto found = llvm::sys::findProgramByName("durable-tidy");
    const char* const yarnFolder = std::getenv("BERRY_BIN_FOLDER");
    if (!found || contains(*found, "node_modules/.bin") ||
        (yarnFolder && paths::parent(*found) == yarnFolder))
      return std::nullopt;
    return commandFor("durable-tidy");
  }

  /// Hooks run in the root, so settings that lie deeper are found only through a path.
  init::Command commandFor(const std::string& program) const {
    return commandFor(program, repository_.root());
  }

  init::Command commandFor(const std::string& program, std::string_view runsIn) const {
    return {program, folder_ == runsIn ? "--staged" : "--staged " + wordFor(folder_, runsIn)};
  }

  std::shared_ptr<const Analysis> analyseFolder(std::optional<Baseline> baseline = {}) {
    Host host = host_;
    host.workingFolder = repository_.folder();
    return analyse({.paths = {folder_}, .baseline = std::move(baseline)}, host);
  }

  void write(const std::string& path, std::string_view text, bool isGitHook = false) {
    saveFile(path, text, isGitHook);
    if (!contains(path, "/.git/"))
      toCommit_ += " " + display(path);
  }

  bool agrees(std::string_view question) const {
    if (options_.baseline || isatty(STDIN_FILENO) == 0 || isatty(STDOUT_FILENO) == 0)
      return options_.baseline;
    host_.out << question << " [Y/n] " << std::flush;
    std::string answer;
    return std::getline(std::cin, answer) && isOneOf(trim(answer), {"", "y", "Y", "yes", "Yes"});
  }

  void offerBaseline(const Analysis& analysis) {
    if (options_.noBaseline)
      return;
    if (!analysis.baseline().path.empty()) {
      host_.out << display(analysis.baseline().path) << " is the baseline already.\n";
      return;
    }
    const Report report = analysis.check();
    if (report.findings.empty()) {
      host_.out << "There are no findings, so no baseline is needed.\n";
      return;
    }
    host_.out << "The project has " << counted(report.findings.size(), "finding", "findings") << " today.\n";
    if (!agrees("Record a baseline, so that only new findings stop a commit?")) {
      host_.out << "So that only new findings stop a commit, run: durable-tidy init --baseline\n";
      return;
    }
    const std::string path = paths::join(folder_, baselineName);
    const auto recording = analyseFolder(chosenBaseline({.write = path}, host_, host_));
    host_.out << writeBaseline(*recording, recording->check());
    toCommit_ += " " + display(path);
    const std::string settings = paths::join(folder_, settingsFileName);
    write(settings, init::addBaselineSetting(init::textToEdit(disk_, settings), baselineName));
  }

  const InitOptions& options_;
  Host& host_;
  Files disk_;
  git::Repository repository_;
  /// What the hook checks, and where the settings are.
  std::string folder_;
  /// Each after a space.
  std::string toCommit_;
};

} // namespace

ExitStatus runInit(const InitOptions& options, Host& host) {
  if (!options.manager.empty())
    requireChoice("--hook", options.manager, init::managerNames());
  Setup(options, host).run();
  return Clean;
}

} // namespace durable::cli
