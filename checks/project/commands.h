#pragma once

#include "checks/project/project.h"

namespace durable {

/// One command of a repository's scripts and workflows, read as loose words: no shell runs it, and what a
/// variable holds is not known.
struct Command {
  enum class Purpose : uint8_t {
    Deploy,
    /// `wrangler dev`, on this machine.
    Serve,
    Test,
    /// Says nothing of what is deployed, as `wrangler types` does.
    Neutral,
    /// May have to do with a deploy, as `wrangler tail` or `cp` may.
    Other,
  };
  enum class Form : uint8_t {
    Shell,
    /// A line of a program, where any word may be a variable.
    Code,
    /// Advice in a README or a comment.
    Prose,
  };

  Location at;
  /// The folder of the package whose command it is.
  std::string_view package;
  Form form;
  Purpose purpose;
  std::vector<std::string_view> words;

  bool runsWrangler() const;
  bool mayDeploy() const { return purpose == Purpose::Deploy || purpose == Purpose::Other; }
  /// Whether it may run in the folder: its package holds that, or it names the folder.
  bool mayReach(std::string_view folder) const;
  /// Whether it leaves its package's folder, by `cd`, `--cwd` or a package manager's filter.
  bool changesFolder() const;

  /// What it gives as `--config`, or as the environment. A value that is not known is `anything`.
  std::vector<std::string_view> configs() const;
  std::vector<std::string_view> environments() const;
  static constexpr std::string_view anything = "$";
};

/// The folder of the nearest `package.json` above the file, or else the project's root.
std::string_view packageFolderOf(const Project& project, std::string_view path);

/// The files that may deploy something: manifests, workflows, shell scripts, templates of configs, and the
/// programs that mention a deploy tool.
std::vector<const SourceFile*> readCommandFiles(const Project& project);
std::vector<Command> commandsIn(const Project& project, const SourceFile& file);

} // namespace durable
