#include "checks/files/resolution/search.h"

#include "checks/files/paths.h"
#include "checks/files/resolution/built_output.h"
#include "checks/platform/frameworks.h"
#include "checks/platform/packages.h"
#include "parsers/text.h"

// Source: the order is that of `resolveWithoutSymlinks` and `loadNodeModules` in esbuild 0.28, after the
// alias plugin of Wrangler 4.173.
namespace durable::resolution {
namespace {

/// A file's path; or an empty one, for something outside the project; or nothing, if the search goes on.
using Found = std::optional<std::string>;

Found outside() {
  return "";
}

Found ifAny(std::string path) {
  return path.empty() ? std::nullopt : Found(std::move(path));
}

bool mayBePackage(std::string_view specifier) {
  return specifier.find_first_of("#~$/") != 0 && !specifier.starts_with("@/") &&
         (!specifier.starts_with('@') || contains(specifier, "/"));
}

/// One import, looked for in one manner.
class Search {
public:
  Search(Layout& layout, const Resolver::Bundling& bundling, Manner manner)
      : layout_(layout), bundling_(bundling), manner_(manner), fileManner_(manner) {}

  Found imported(std::string_view folder, std::string_view specifier) {
    if (isRelative(specifier)) {
      const std::string path = paths::join(folder, specifier);
      const bool namesFolder = isOneOf(paths::name(specifier), {"", ".", ".."});
      Found found = replacedFile(path);
      if (!found)
        found = namesFolder ? folderAt(path, true) : pathAt(path);
      if (!found && isInNodeModules(path))
        return outside();
      return found ? found : miss("no such file exists", path);
    }
    if (const Manifest* scope = browserScope(folder))
      if (const config::Value* replacement = scope->replacementOf(specifier))
        return replacedBy(*scope, *replacement);
    return byName(folder, specifier);
  }

  Found aliased(const std::string& target) {
    const bool isPath = target.starts_with('/');
    const std::string path = paths::join(bundling_.folder, target);
    if (Found found = isPath || isLenient() ? pathAt(path) : std::nullopt)
      return found;
    if (!isPath)
      return byName(bundling_.folder, target);
    return isInNodeModules(path) ? outside() : miss("its `alias` leads to no file", path);
  }

  Found pathAt(const std::string& path) {
    const Found found = ifAny(layout_.lookup.fileAt(path, fileManner_));
    return found ? found : folderAt(path, true);
  }

  /// After a search that found nothing. Empty if the import may well be of a package that is not installed.
  std::string why() const {
    const std::string nearMiss = missing_.empty() ? "" : layout_.lookup.nearMiss(missing_);
    return !nearMiss.empty() ? nearMiss : !why_.empty() ? why_ : configProblem_;
  }

private:
  bool isLenient() const { return manner_ == Manner::Lenient; }
  /// Maps and main fields can lead in a circle.
  bool mayHop() { return ++hops_ <= 32; }

  Found miss(std::string why, std::string path = "") {
    why_ = std::move(why);
    missing_ = std::move(path);
    return std::nullopt;
  }

  void noteIfUnreadable(const Manifest* manifest) {
    if (manifest && !manifest->isReadable())
      miss(layout_.lookup.whyUnreadable(paths::join(manifest->folder(), "package.json")));
  }

  const Manifest* browserScope(std::string_view folder) {
    return manner_ == Manner::Node ? nullptr : layout_.manifests.nearestWithBrowserMap(folder);
  }

  Found replacedFile(const std::string& path, bool readsBuilt = true) {
    const Manifest* scope = browserScope(paths::parent(path));
    const config::Value* replacement = scope ? scope->replacementOfFile(path) : nullptr;
    return replacement ? replacedBy(*scope, *replacement, readsBuilt) : std::nullopt;
  }

  Found replacedBy(const Manifest& scope, const config::Value& replacement, bool readsBuilt = true) {
    if (!replacement.is(config::Value::Type::String))
      return outside();
    if (!mayHop())
      return std::nullopt;
    const std::string path = paths::join(scope.folder(), replacement.text);
    if (Found found = isRelative(replacement.text) ? std::nullopt : byName(scope.folder(), replacement.text))
      return found;
    const Found found = fileOfPackage(scope.folder(), path, readsBuilt);
    return found || !isRelative(replacement.text) ? found
                                                  : miss("its `browser` entry leads to no file", path);
  }

  /// A file that a package names. Without `readsBuilt`, only its source will do.
  Found fileOfPackage(const std::string& home, const std::string& path, bool readsBuilt) {
    // What is installed is bundled as it was built.
    if (isInNodeModules(home))
      return pathAt(path);
    std::optional<std::string> source = sourceOfBuilt(layout_, home, path);
    if (source && !source->empty())
      return source;
    if (source && !readsBuilt && !isAsset(path))
      return std::nullopt;
    return pathAt(path);
  }

  Found folderAt(const std::string& folder, bool readsBuilt) {
    if (const Manifest* manifest = layout_.manifests.in(folder); manifest && mayHop())
      for (const std::string_view field : {"browser", "module", "main", "source"})
        if (Found found = mainOf(*manifest, field, readsBuilt))
          return found;
    const Found replaced = replacedFile(paths::join(folder, "index"), readsBuilt);
    return replaced ? replaced : ifAny(layout_.lookup.indexIn(folder, fileManner_));
  }

  Found mainOf(const Manifest& manifest, std::string_view field, bool readsBuilt) {
    const std::string& home = manifest.folder();
    const std::string path = paths::join(home, manifest[field].text);
    if (path == home || (manner_ == Manner::Node && field != "main") || (field == "source" && !isLenient()))
      return std::nullopt;
    if (Found found = replacedFile(path, readsBuilt))
      return found;
    if (const std::string& source = manifest["source"].text;
        !source.empty() && field != "browser" && !isInNodeModules(home) && sourceOfBuilt(layout_, home, path))
      if (Found found = ifAny(layout_.lookup.fileAt(paths::join(home, source), Manner::Lenient)))
        return found;
    return fileOfPackage(home, path, readsBuilt);
  }

  Found byName(std::string_view folder, std::string_view specifier) {
    if (specifier.empty() || specifier.starts_with("node:") || specifier.starts_with("cloudflare:") ||
        hasFrameworkModel(specifier))
      return outside();
    for (const std::string& path : tsconfigsOf(folder))
      if (Found found = throughTsconfig(layout_.tsconfigs.at(path), specifier))
        return found;
    const Manifest* manifest = layout_.manifests.nearest(folder);
    if (specifier.starts_with('/'))
      return pathAt(paths::join(folder, specifier));
    if (specifier.starts_with('#'))
      return manifest ? throughImports(*manifest, specifier) : std::nullopt;
    if (contains(specifier, ":"))
      return std::nullopt;

    const std::string_view name = packageOf(specifier);
    Workspace::Package package{Workspace::Package::Origin::Own};
    if (manifest && manifest->hasExports() && (*manifest)["name"].text == name)
      package.folder = manifest->folder();
    else
      package = layout_.workspace.find(folder, name);
    const bool isOwn = package.origin == Workspace::Package::Origin::Own;
    if (!isOwn && !isAmongPackages(name, layout_.packagesToRead))
      return package.origin == Workspace::Package::Origin::Outside ? outside() : std::nullopt;
    if (package.folder.empty())
      return miss(isOwn ? concat("the repository has no package ", ticked(name), " where `package.json` says")
                        : "`read-packages` names it, but it is not installed");
    // The bundler comes to it through a link in `node_modules`.
    if (manner_ == Manner::Bundler)
      fileManner_ = Manner::Installed;
    if (Found found = inPackage(package.folder, concat(".", specifier.substr(name.size()))))
      return found;
    miss(concat(isOwn ? "its source is not found in the repository's package "
                      : "it is not found in the installed package ",
                ticked(name)));
    noteIfUnreadable(layout_.manifests.in(package.folder));
    return std::nullopt;
  }

  std::vector<std::string> tsconfigsOf(std::string_view folder) {
    if (manner_ == Manner::Node || isInNodeModules(folder))
      return {};
    std::vector<std::string> all = bundling_.tsconfigs;
    if (const std::string& nearest = layout_.tsconfigs.nearest(folder);
        !nearest.empty() && (all.empty() || isLenient()))
      all.push_back(nearest);
    for (size_t i = 0, count = all.size(); isLenient() && i < count; ++i)
      for (const std::string& reference : layout_.tsconfigs.at(all[i]).references)
        all.push_back(reference);
    return all;
  }

  Found throughTsconfig(const Tsconfig& tsconfig, std::string_view specifier) {
    if (configProblem_.empty())
      configProblem_ = tsconfig.problem;
    if (const PatternMap::Match match =
            tsconfig.paths ? tsconfig.paths->find(specifier) : PatternMap::Match();
        match.entry)
      for (const config::Value& target : match.entry->items) {
        if (tsconfig.baseUrl.empty() && !isLenient() && !isRelative(target.text) &&
            target.text.find_first_of("/$") != 0)
          continue;
        const std::string path = tsconfig.absolute(tsconfig.pathsBase, match.fill(target.text));
        if (Found found = pathTarget(path))
          return found;
        // Every package's name matches `*`.
        if (match.entry->key != "*" && why_.empty() && !isInNodeModules(path))
          miss(concat("the `paths` entry ", ticked(match.entry->key), " leads to no file"), path);
      }
    if (tsconfig.baseUrl.empty() || specifier.starts_with('/'))
      return std::nullopt;
    const std::string path = paths::join(tsconfig.baseUrl, specifier);
    Found found = pathTarget(path);
    if (!found && why_.empty() && contains(specifier, "/") &&
        layout_.files.isFolder(paths::join(tsconfig.baseUrl, packageOf(specifier))))
      miss("no such file exists below `baseUrl`", path);
    return found;
  }

  Found pathTarget(const std::string& path) {
    if (Found found = pathAt(path))
      return isInNodeModules(layout_.lookup.behindLinks(*found)) ? outside() : found;
    const Manifest* owner = isLenient() ? layout_.manifests.nearest(paths::parent(path)) : nullptr;
    return owner && !isInNodeModules(path) ? ifAny(sourceOfBuilt(layout_, owner->folder(), path).value_or(""))
                                           : std::nullopt;
  }

  Found throughImports(const Manifest& manifest, std::string_view specifier) {
    noteIfUnreadable(&manifest);
    for (const std::string& target : manifest.targetsOf(specifier, manner_)) {
      const std::string path = paths::join(manifest.folder(), target);
      if (isRelative(target)) {
        if (Found found = fileOfPackage(manifest.folder(), path, true))
          return found;
        miss("its `imports` entry leads to no file", path);
      } else if (mayHop()) {
        const Found found = byName(manifest.folder(), target);
        return found || !isLenient() || !why_.empty() || !mayBePackage(target) ? found : outside();
      }
    }
    return std::nullopt;
  }

  Found inPackage(const std::string& home, const std::string& subpath) {
    const Manifest* manifest = layout_.manifests.in(home);
    const bool hasExports = manifest && manifest->hasExports();
    const std::vector<std::string> targets =
        hasExports ? manifest->targetsOf(subpath, manner_) : std::vector<std::string>();
    for (const std::string& target : targets)
      if (Found found = fileOfPackage(home, paths::join(home, target), false))
        return found;
    if (hasExports && !isLenient())
      return std::nullopt;

    Found found;
    if (subpath == ".") {
      // Beside an entry of `exports`, `main` may be meant for another platform.
      found = targets.empty() ? folderAt(home, false) : mainOf(*manifest, "source", false);
    } else if (targets.empty()) {
      const std::string path = paths::join(home, subpath);
      found = replacedFile(path, false);
      if (!found)
        found = fileOfPackage(home, path, false);
    }
    if (found || !isLenient())
      return found;
    found = pathAt(paths::join(home + "/src", subpath));
    return found ? found : fileOfPackage(home, paths::join(home, subpath == "." ? "index" : subpath), false);
  }

  Layout& layout_;
  const Resolver::Bundling& bundling_;
  Manner manner_;
  Manner fileManner_;
  int hops_ = 0;
  std::string why_;
  /// The path that `why_` is about.
  std::string missing_;
  std::string configProblem_;
};

Resolver::Answer answerOf(Layout& layout, const std::string& path) {
  if (ir::isScriptPath(path))
    return {.script = layout.files.canonical(path)};
  return {.json = path.ends_with(".json") ? path : "", .sql = path.ends_with(".sql") ? path : ""};
}

} // namespace

Resolver::Answer findImport(Layout& layout, std::string_view folder, std::string_view specifier) {
  // A query such as `?raw` or `?url` asks for something other than the file's code.
  if (hasFrameworkModel(specifier) || contains(specifier, "?"))
    return {};
  const Resolver::Bundling& bundling = layout.bundlings.of(folder);
  const auto alias = bundling.aliases.find(specifier);
  const bool isAliased = alias != bundling.aliases.end();
  const auto run = [&](Search& search) {
    return isAliased ? search.aliased(alias->second) : search.imported(folder, specifier);
  };
  Search exact(layout, bundling, isAliased ? Manner::Node : Manner::Bundler);
  Search lenient(layout, bundling, Manner::Lenient);
  for (Search* search : {&exact, &lenient})
    if (const Found found = run(*search))
      return answerOf(layout, *found);
  if (isAsset(specifier))
    return {};
  std::string why = lenient.why();
  if (why.empty() && !isAliased && !mayBePackage(specifier))
    why = "no entry of `paths`, `imports` or `alias` matches it";
  return {.why = std::move(why)};
}

std::string findScript(Layout& layout, const std::string& path) {
  for (const Manner manner : {Manner::Bundler, Manner::Lenient})
    if (const Found found = Search(layout, layout.bundlings.of(path), manner).pathAt(path))
      return answerOf(layout, *found).script;
  return "";
}

} // namespace durable::resolution
