#include "checks/files/resolution/workspace.h"

#include "checks/files/package_version.h"
#include "checks/files/paths.h"
#include "parsers/text.h"

namespace durable::resolution {
namespace {

/// Source: `builtinModules` of Node 22.
bool isNodeModule(std::string_view name) {
  return isOneOf(name, {"assert",
                        "async_hooks",
                        "buffer",
                        "child_process",
                        "cluster",
                        "console",
                        "constants",
                        "crypto",
                        "dgram",
                        "diagnostics_channel",
                        "dns",
                        "domain",
                        "events",
                        "fs",
                        "http",
                        "http2",
                        "https",
                        "inspector",
                        "module",
                        "net",
                        "os",
                        "path",
                        "perf_hooks",
                        "process",
                        "punycode",
                        "querystring",
                        "readline",
                        "repl",
                        "stream",
                        "string_decoder",
                        "sys",
                        "timers",
                        "tls",
                        "trace_events",
                        "tty",
                        "url",
                        "util",
                        "v8",
                        "vm",
                        "wasi",
                        "worker_threads",
                        "zlib"});
}

} // namespace

std::string Workspace::named(std::string_view folder, std::string_view name) {
  std::call_once(indexed_, [&] {
    for (const std::string& path : manifestPaths_)
      byName_[files_.json(path)["name"].text].insert(path);
    byName_.erase("");
  });
  const auto all = byName_.find(std::string(name));
  if (all == byName_.end())
    return "";
  for (; !folder.empty(); folder = paths::parent(folder)) {
    const auto first = all->second.lower_bound(concat(folder, folder == "/" ? "" : "/"));
    const auto end = std::find_if(first, all->second.end(),
                                  [&](const std::string& it) { return !paths::isWithin(it, folder); });
    // The root of a workspace is often named after its main package.
    const auto member =
        std::find_if(first, end, [&](const std::string& it) { return !files_.json(it)["workspaces"]; });
    if (first != end)
      return std::string(paths::parent(member == end ? *first : *member));
  }
  return "";
}

std::string Workspace::installed(std::string_view folder, std::string_view name) {
  for (; !folder.empty(); folder = paths::parent(folder)) {
    const std::string modules = paths::join(folder, "node_modules");
    if (!hasNodeModules_.get(modules, [&] { return files_.isFolder(modules); }))
      continue;
    if (const std::string home = paths::join(modules, name); files_.isFolder(home))
      return lookup_.behindLinks(home);
  }
  return "";
}

/// npm, Yarn and Bun link a package of the repository whose version suits the range. One that does not suit
/// only shares its name with the dependency.
bool Workspace::mayBeLinked(const Manifest& user, std::string_view name, const std::string& home) {
  const std::string& range = *user.dependency(name);
  const Manifest* own = manifests_.in(home);
  const bool isInCatalog = range.starts_with("catalog:");
  if (!own || own == &user || (!isInCatalog && range.find_first_of(":/") != std::string::npos))
    return false;
  if (isOneOf(range, {"*", ""}))
    return true;
  const Version lowest =
      isInCatalog ? findPackageVersion(files_, user.folder(), name, [&](std::string_view) { return home; })
                  : Version::lowestIn(range);
  if (lowest == Version::latest())
    return !(*own)["private"].boolean;
  const Version version = Version::lowestIn((*own)["version"].text);
  return version != Version::latest() && lowest <= version &&
         (lowest.numbers[0] == version.numbers[0] || range.find_first_of(">|") != std::string::npos);
}

Workspace::Package Workspace::find(std::string_view folder, std::string_view name) {
  using Origin = Package::Origin;
  const Manifest* user = manifests_.nearest(folder);
  while (user && !user->dependency(name))
    user = manifests_.above(*user);
  const OwnPackage own = user ? ownPackageIn(*user->dependency(name), name) : OwnPackage();
  // Some package managers install a copy of such a folder.
  if (!own.path.empty())
    if (const std::string home = paths::join(user->folder(), own.path); files_.isFolder(home))
      return {Origin::Own, lookup_.behindLinks(home)};
  std::string home = installed(folder, name);
  if (!home.empty() && !isInNodeModules(home))
    return {Origin::Own, home};
  if (!own.name.empty())
    return {Origin::Own, named(folder, own.name)};
  if (!home.empty() || (!user && isNodeModule(name)))
    return {Origin::Outside, home};
  if (!own.path.empty())
    return {Origin::Own, ""};
  home = named(folder, name);
  if (!home.empty() && (!user || mayBeLinked(*user, name, home)))
    return {Origin::Own, home};
  return {user ? Origin::Outside : Origin::Unknown, ""};
}

} // namespace durable::resolution
