#include "checks/files/package_version.h"

#include "checks/files/paths.h"
#include "parsers/text.h"

#include <llvm/ADT/StringRef.h>

// Source: "package.json" in npm's manual, "Catalogs" in pnpm's, Yarn's and Bun's, and Yarn's "Protocols".
namespace durable {
namespace {

constexpr std::array<std::string_view, 2> catalogFileNames{"pnpm-workspace.yaml", ".yarnrc.yml"};

/// What is asked for, such as `^1.2.0` or `file:../lib`, and the folder of the file that asks.
struct Wanted {
  std::string text;
  std::string_view folder;
};

/// The first string that `pick` finds in a manifest or a package manager's settings, from `folder` upwards.
std::optional<Wanted> findSetting(Files& files, std::string_view folder,
                                  const std::function<std::string(const config::Value&)>& pick) {
  for (; !folder.empty(); folder = paths::parent(folder)) {
    for (const std::string_view name : catalogFileNames)
      if (const std::string path = paths::join(folder, name); files.isFile(path))
        if (std::string text = pick(files.yaml(path)); !text.empty())
          return Wanted{std::move(text), folder};
    const config::Value& manifest = files.json(paths::join(folder, "package.json"));
    for (const config::Value* table : {&manifest, &manifest["workspaces"], &manifest["pnpm"]})
      if (std::string text = pick(*table); !text.empty())
        return Wanted{std::move(text), folder};
  }
  return std::nullopt;
}

std::optional<Wanted> findDependency(Files& files, std::string_view folder, std::string_view package) {
  for (; !folder.empty(); folder = paths::parent(folder))
    for (const std::string_view list :
         {"dependencies", "devDependencies", "optionalDependencies", "peerDependencies"})
      if (const config::Value& range = files.json(paths::join(folder, "package.json"))[list][package])
        return Wanted{range.text, folder};
  return std::nullopt;
}

std::optional<Wanted> findWanted(Files& files, std::string_view folder, std::string_view package) {
  std::optional<Wanted> wanted = findSetting(files, folder, [&](const config::Value& table) {
    return (table["overrides"][package] ? table["overrides"] : table["resolutions"])[package].text;
  });
  // `$name` repeats a dependency, and `-` removes one.
  if (!wanted || wanted->text.starts_with('$') || wanted->text == "-")
    wanted = findDependency(files, folder, package);
  if (!wanted || !wanted->text.starts_with("catalog:"))
    return wanted;
  const std::string_view given = trim(std::string_view(wanted->text).substr(wanted->text.find(':') + 1));
  const std::string_view name = given.empty() ? "default" : given;
  return findSetting(files, wanted->folder, [&](const config::Value& table) {
    return (name == "default" && table["catalog"] ? table["catalog"] : table["catalogs"][name])[package].text;
  });
}

/// The version that ends a tag or an archive's name. A commit or the number of a pull request is none.
Version versionAtEnd(llvm::StringRef name) {
  const llvm::StringRef numbers = name.substr(name.find_last_not_of("0123456789.") + 1);
  return numbers.count('.') == 2 ? Version::lowestIn(numbers) : Version::latest();
}

/// For what comes from a registry, from git or from an archive.
Version versionFetched(llvm::StringRef text) {
  if (text.consume_front("patch:")) {
    const llvm::StringRef patched = text.split('#').first.rsplit('@').second;
    return versionAtEnd(patched.contains("%3A") ? patched.split("%3A").second : patched);
  }
  if (text.consume_front("npm:") || text.consume_front("jsr:"))
    return Version::lowestIn(text.contains('@') ? text.rsplit('@').second : text);
  if (text.consume_back(".tgz") || text.consume_back(".tar.gz"))
    return versionAtEnd(text);
  if (text.find_first_of(":/") == llvm::StringRef::npos)
    return Version::lowestIn(text);
  llvm::StringRef revision = text.split('#').second.split('&').first;
  return revision.consume_front("semver:") ? Version::lowestIn(revision) : versionAtEnd(revision);
}

} // namespace

OwnPackage ownPackageIn(std::string_view wanted, std::string_view package) {
  llvm::StringRef text = wanted;
  const bool isInWorkspace = text.consume_front("workspace:");
  if (wanted.ends_with(".tgz") || wanted.ends_with(".tar.gz"))
    return {};
  if (text.consume_front("file:") || text.consume_front("link:") || text.consume_front("portal:") ||
      std::string_view(text).starts_with('.'))
    return {.path = text};
  if (!isInWorkspace)
    return {};
  return {.name = text.contains('@') ? std::string_view(text.rsplit('@').first) : package};
}

Version findPackageVersion(Files& files, std::string_view folder, std::string_view package,
                           const std::function<std::string(std::string_view)>& workspaceFolder) {
  const auto versionIn = [&](std::string_view home) {
    const Version version =
        home.empty() ? Version()
                     : Version::lowestIn(files.json(concat(home, "/package.json"))["version"].text);
    // Source that is numbered only on release says 0.0.0.
    return version == Version() ? Version::latest() : version;
  };
  for (std::string_view above = folder; !above.empty(); above = paths::parent(above))
    if (const std::string path = paths::join(above, concat("node_modules/", package, "/package.json"));
        files.isFile(path))
      return Version::lowestIn(files.json(path)["version"].text);

  const Wanted wanted = findWanted(files, folder, package).value_or(Wanted{"*", folder});
  const OwnPackage own = ownPackageIn(wanted.text, package);
  if (!own.path.empty())
    return versionIn(paths::join(wanted.folder, own.path));
  if (own.name.empty() && !isOneOf(wanted.text, {"*", ""}))
    return versionFetched(wanted.text);
  const std::string home = workspaceFolder(own.name.empty() ? package : own.name);
  return home.empty() ? Version::lowestIn(llvm::StringRef(wanted.text).split(':').second) : versionIn(home);
}

} // namespace durable
