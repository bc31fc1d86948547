#include "checks/files/resolution/tsconfigs.h"

#include "checks/files/paths.h"
#include "checks/platform/packages.h"
#include "parsers/text.h"

#include <unordered_set>

// Source: TypeScript's reference for tsconfig, and `parseTSConfig` in esbuild 0.28.
namespace durable::resolution {

std::string Tsconfig::absolute(std::string_view base, std::string_view path) const {
  constexpr std::string_view variable = "${configDir}";
  return path.starts_with(variable) ? paths::join(folder, concat("./", path.substr(variable.size())))
                                    : paths::join(base, path);
}

const std::string& Tsconfigs::nearest(std::string_view folder) {
  return nearest_.get(std::string(folder), [&] {
    for (; !folder.empty(); folder = paths::parent(folder))
      for (const std::string_view name : {"tsconfig.json", "jsconfig.json"})
        if (std::string path = paths::join(folder, name); files_.isFile(path))
          return path;
    return std::string();
  });
}

/// Nothing if it is missing. Empty if it is in an outside package that is not installed, which is no mistake.
std::optional<std::string> Tsconfigs::findExtended(std::string_view folder, const std::string& specifier) {
  std::vector<std::string> candidates;
  if (isRelative(specifier) || specifier.starts_with('/')) {
    const std::string path = paths::join(folder, specifier);
    candidates = {path, path + ".json", path + "/tsconfig.json"};
  } else {
    const std::string_view name = packageOf(specifier);
    const Workspace::Package package = workspace_.find(folder, name);
    if (package.folder.empty())
      return package.origin == Workspace::Package::Origin::Outside ? std::optional<std::string>("")
                                                                   : std::nullopt;
    const std::string subpath = "." + specifier.substr(name.size());
    std::string path = paths::join(package.folder, subpath);
    if (const Manifest* manifest = manifests_.in(package.folder)) {
      for (const std::string& target : manifest->targetsOf(subpath, Manner::Node))
        if (!ir::isScriptPath(target))
          candidates.push_back(paths::join(package.folder, target));
      if (subpath == ".")
        path = paths::join(path, (*manifest)["tsconfig"].text);
    }
    candidates.insert(candidates.end(), {path + "/tsconfig.json", path, path + ".json"});
  }
  for (const std::string& candidate : candidates)
    if (files_.isFile(candidate))
      return lookup_.behindLinks(candidate);
  return std::nullopt;
}

Tsconfigs::Layer Tsconfigs::readLayer(const std::string& path) {
  Layer layer{files_.json(path)};
  if (!layer.root.is(config::Value::Type::Object))
    layer.problem = lookup_.whyUnreadable(path);
  layer.paths = PatternMap(layer.root["compilerOptions"]["paths"]);
  const config::Value& extends = layer.root["extends"];
  for (const config::Value& entry :
       extends.items.empty() ? std::span(&extends, 1) : std::span(extends.items)) {
    if (entry.text.empty())
      continue;
    const std::optional<std::string> found = findExtended(paths::parent(path), entry.text);
    if (!found)
      layer.problem =
          concat(ticked(paths::name(path)), " extends ", ticked(entry.text), ", which is missing");
    else if (!found->empty())
      layer.extended.push_back(*found);
  }
  return layer;
}

/// Each option comes whole from the first file that sets it: the config itself, then the last that it
/// extends.
Tsconfig Tsconfigs::merge(const std::string& path) {
  Tsconfig merged{std::string(paths::parent(path))};
  std::vector<std::string> waiting{lookup_.behindLinks(path)};
  std::unordered_set<std::string> seen;
  while (!waiting.empty()) {
    const std::string next = std::move(waiting.back());
    waiting.pop_back();
    if (!seen.insert(next).second)
      continue;
    const Layer& layer = layers_.get(next, [&] { return readLayer(next); });
    const std::string_view folder = paths::parent(next);
    const auto inherit = [&](std::string& option, const config::Value& value) {
      if (option.empty() && value.is(config::Value::Type::String))
        option = merged.absolute(folder, value.text);
    };
    const config::Value& options = layer.root["compilerOptions"];
    inherit(merged.baseUrl, options["baseUrl"]);
    inherit(merged.rootDir, options["rootDir"]);
    inherit(merged.outDir, options["outDir"]);
    if (const auto& included = layer.root["include"].items; merged.included.empty() && !included.empty())
      merged.included = merged.absolute(folder, included[0].text.substr(0, included[0].text.find('*')));
    if (!merged.paths && options["paths"].is(config::Value::Type::Object)) {
      merged.paths = &layer.paths;
      merged.pathsBase = folder;
    }
    if (merged.problem.empty())
      merged.problem = layer.problem;
    waiting.insert(waiting.end(), layer.extended.begin(), layer.extended.end());
  }
  if (!merged.baseUrl.empty())
    merged.pathsBase = merged.baseUrl;
  for (const config::Value& reference : files_.json(path)["references"].items)
    if (const std::string other = paths::join(merged.folder, reference["path"].text);
        other.ends_with(".json") &&
        manifests_.nearest(paths::parent(other)) == manifests_.nearest(merged.folder))
      merged.references.push_back(other);
  return merged;
}

const Tsconfig& Tsconfigs::at(const std::string& path) {
  return merged_.get(path, [&] { return merge(path); });
}

} // namespace durable::resolution
