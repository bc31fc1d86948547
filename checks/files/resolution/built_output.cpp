#include "checks/files/resolution/built_output.h"

#include "checks/files/inventory.h"
#include "checks/files/paths.h"
#include "parsers/text.h"

namespace durable::resolution {
namespace {

/// The source in `folder` of the output named `built`, whatever ending the build gave it.
std::string sourceIn(Lookup& lookup, std::string_view folder, std::string_view built) {
  const std::string path = paths::join(folder, built);
  const std::string stem(withoutScriptExtension(path));
  std::string found = lookup.fileAt(path, Manner::Lenient);
  if (found.empty())
    found = lookup.fileAt(stem, Manner::Lenient);
  if (found.empty())
    found = lookup.indexIn(stem, Manner::Lenient);
  return ir::isScriptPath(found) || isAsset(built) ? found : "";
}

std::string sourceByTsconfig(Layout& layout, const std::string& home, const std::string& path) {
  for (const std::string_view name :
       {"tsconfig.build.json", "tsconfig.lib.json", "tsconfig.esm.json", "tsconfig.json"}) {
    const std::string file = paths::join(home, name);
    if (!layout.files.isFile(file))
      continue;
    const Tsconfig& tsconfig = layout.tsconfigs.at(file);
    if (tsconfig.outDir.empty() || !paths::isWithin(path, tsconfig.outDir) ||
        paths::isWithin(home, tsconfig.outDir))
      continue;
    for (const std::string& root : {tsconfig.rootDir, tsconfig.included, home + "/src", home})
      if (!root.empty())
        if (std::string found = sourceIn(layout.lookup, root, paths::relative(path, tsconfig.outDir));
            !found.empty())
          return found;
  }
  return "";
}

} // namespace

std::optional<std::string> sourceOfBuilt(Layout& layout, const std::string& home, const std::string& path) {
  // No build writes TypeScript.
  const std::string direct = layout.lookup.fileAt(path, Manner::Bundler);
  if (direct.ends_with("ts") || direct.ends_with(".tsx"))
    return std::nullopt;
  if (std::string found = sourceByTsconfig(layout, home, path); !found.empty())
    return found;

  const std::string relative = paths::relative(path, home);
  std::string_view rest = relative;
  const auto first = [&] { return rest.substr(0, rest.find('/')); };
  // `lib` holds source as often as output.
  const bool isCertain = isBuildOutputFolder(first());
  if (!isCertain &&
      (first() != "lib" || !direct.empty() || !layout.lookup.indexIn(path, Manner::Bundler).empty()))
    return std::nullopt;
  while (contains(rest, "/")) {
    rest.remove_prefix(first().size() + 1);
    // `svelte-package` builds from `src/lib`.
    for (const std::string& root : {home + "/src", home, home + "/src/lib"})
      if (std::string found = sourceIn(layout.lookup, root, rest); !found.empty())
        return found;
    if (!isOneOf(first(), {"esm", "es", "cjs", "mjs", "types", "lib"}))
      break;
  }
  return isCertain ? std::optional<std::string>("") : std::nullopt;
}

} // namespace durable::resolution
