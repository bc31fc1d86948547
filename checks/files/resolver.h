#pragma once

#include "checks/files/files.h"
#include "checks/platform/version.h"

#include <map>
#include <utility>

namespace durable {

/// Finds the source file that an import specifier means, as docs/resolution.md describes. Safe to share
/// between threads.
class Resolver {
public:
  /// What a Worker's config tells its bundler.
  struct Bundling {
    /// The config's folder.
    std::string folder;
    /// Wrangler's `alias`, as written.
    std::map<std::string, std::string, std::less<>> aliases;
    /// The paths that the environments' `tsconfig` names.
    std::vector<std::string> tsconfigs;

    bool operator==(const Bundling&) const = default;
  };

  explicit Resolver(Files& files);
  ~Resolver();

  /// Call before any lookup, and again whenever these, the files that exist, a JSON file or a catalog have
  /// changed. Returns whether all the answers given so far still hold.
  bool configure(std::vector<std::string> manifests, std::vector<Bundling> bundlings);
  /// Names the installed packages that are read like the project's own. Returns whether they have changed,
  /// and `configure` must then be called.
  bool readPackages(const std::vector<std::string>& names) {
    return std::exchange(packagesToRead_, names) != names;
  }
  const std::vector<Bundling>& bundlings() const { return bundlings_; }

  /// Null for a package that is not read, or one that has a model.
  const ir::Module* resolve(const ir::Module& importer, std::string_view specifier);
  /// The same, as a path, without parsing the file. Empty if there is none.
  const std::string& locate(const std::string& importer, std::string_view specifier);
  /// The path of an imported JSON file, or nothing.
  std::string locateJson(const std::string& importer, std::string_view specifier);
  /// The same for a `.sql` file, which is imported as its text.
  std::string locateSql(const std::string& importer, std::string_view specifier);
  /// Why the project's own code was not found, as a clause such as "no such file exists". Empty for what
  /// resolves, and for an outside package, a built-in module or a file that is not code.
  std::string whyUnresolved(const std::string& importer, std::string_view specifier);
  /// The script at `path`, trying the extensions and index files that bundlers try.
  std::string scriptAt(const std::string& path);
  /// The installed version, else the lowest that the nearest manifest allows.
  Version versionOf(std::string_view package, const std::string& importer);

  Files& files() { return files_; }

  /// At most one member is set.
  struct Answer {
    std::string script;
    std::string json;
    std::string sql;
    std::string why;

    bool operator==(const Answer&) const = default;
  };
  const Answer& answerFor(const std::string& importer, std::string_view specifier);

private:
  struct State;

  const std::string& realFolderOf(const std::string& importer);
  Answer search(const std::string& importer, std::string_view specifier);
  Version searchVersion(const std::string& importer, std::string_view package);

  Files& files_;
  std::vector<Bundling> bundlings_;
  std::vector<std::string> packagesToRead_;
  std::unique_ptr<State> state_;
  /// Both by importer and name, with a null character between.
  OnceMap<Answer> answers_;
  OnceMap<Version> versions_;
};

} // namespace durable
