#include "checks/files/resolution/manifests.h"

#include "checks/files/paths.h"
#include "parsers/text.h"

// Source: "Packages" in Node's manual, `getBuildConditions` in Wrangler 4.173, and `checkBrowserMap` in
// esbuild 0.28.
namespace durable::resolution {
namespace {

bool namesWorkers(std::string_view condition) {
  return isOneOf(condition, {"workerd", "worker", "browser"});
}

bool holds(std::string_view condition, Manner manner) {
  if (manner == Manner::Bundler)
    return namesWorkers(condition) || isOneOf(condition, {"import", "default"});
  if (manner == Manner::Node)
    return isOneOf(condition, {"node", "require", "default"});
  return !isOneOf(condition,
                  {"node", "node-addons", "deno", "bun", "electron", "react-native", "edge-light"});
}

/// Conditions count in the order written. Returns whether the target settles the matter.
bool collectTargets(const config::Value& target, Manner manner, bool mayNamePackage,
                    std::vector<std::string_view>& into) {
  using Type = config::Value::Type;
  if (target.is(Type::String)) {
    if (!target.text.starts_with("./") && !mayNamePackage && manner != Manner::Lenient)
      return false;
    into.emplace_back(target.text);
    return manner != Manner::Lenient;
  }
  for (const config::Value& option : target.items) {
    if (target.is(Type::Array) ? option.is(Type::Null) : !holds(option.key, manner))
      continue;
    const size_t before = into.size();
    // What comes after the entry for Workers is for other platforms.
    if (collectTargets(option, manner, mayNamePackage, into) ||
        (namesWorkers(option.key) && into.size() > before))
      return true;
  }
  return target.is(Type::Null);
}

} // namespace

Manifest::Manifest(std::string folder, const config::Value& root)
    : folder_(std::move(folder)), root_(root), exports_(root["exports"]), imports_(root["imports"]) {
  for (const std::string_view list :
       {"dependencies", "devDependencies", "optionalDependencies", "peerDependencies"})
    for (const config::Value& entry : root[list].items)
      dependencies_.emplace(entry.key, &entry.text);
  for (const config::Value& entry : root["browser"].items)
    if (entry.is(config::Value::Type::String) || (entry.is(config::Value::Type::Boolean) && !entry.boolean))
      browser_[entry.key] = &entry;
}

bool Manifest::hasExports() const {
  return root_["exports"] && !root_["exports"].is(config::Value::Type::Null);
}

std::vector<std::string> Manifest::targetsOf(std::string_view name, Manner manner) const {
  const bool isImport = name.starts_with('#');
  PatternMap::Match match = (isImport ? imports_ : exports_).find(name);
  if (const config::Value& all = root_["exports"];
      name == "." && (all.items.empty() || !all.items[0].key.starts_with('.')))
    match = {&all};
  std::vector<std::string_view> targets;
  if (match.entry)
    collectTargets(*match.entry, manner, isImport, targets);
  std::vector<std::string> filled(targets.size());
  std::ranges::transform(targets, filled.begin(), [&](std::string_view it) { return match.fill(it); });
  return filled;
}

const std::string* Manifest::dependency(std::string_view package) const {
  const auto found = dependencies_.find(package);
  return found == dependencies_.end() ? nullptr : found->second;
}

const config::Value* Manifest::replacementOf(std::string_view specifier) const {
  for (const std::string& stem : {std::string(specifier), concat(specifier, "/index")}) {
    if (const auto found = browser_.find(stem); found != browser_.end())
      return found->second;
    for (const std::string_view extension : extensionsFor(Manner::Bundler))
      if (const auto found = browser_.find(concat(stem, extension)); found != browser_.end())
        return found->second;
  }
  return nullptr;
}

const config::Value* Manifest::replacementOfFile(std::string_view path) const {
  const std::string relative = paths::relative(path, folder_);
  if (relative == ".")
    return nullptr;
  const config::Value* replacement = replacementOf(relative);
  return replacement ? replacement : replacementOf("./" + relative);
}

const Manifest* Manifests::in(std::string_view folder) {
  const auto read = [&]() -> std::unique_ptr<Manifest> {
    const std::string path = paths::join(folder, "package.json");
    return files_.isFile(path) ? std::make_unique<Manifest>(std::string(folder), files_.json(path)) : nullptr;
  };
  return manifests_.get(std::string(folder), read).get();
}

const Manifest* Manifests::nearest(std::string_view folder) {
  for (; !folder.empty(); folder = paths::parent(folder))
    if (const Manifest* manifest = in(folder))
      return manifest;
  return nullptr;
}

const Manifest* Manifests::above(const Manifest& manifest) {
  return nearest(paths::parent(manifest.folder()));
}

const Manifest* Manifests::nearestWithBrowserMap(std::string_view folder) {
  const Manifest* manifest = nearest(folder);
  while (manifest && !manifest->hasBrowserMap())
    manifest = above(*manifest);
  return manifest;
}

} // namespace durable::resolution
