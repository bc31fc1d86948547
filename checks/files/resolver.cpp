#include "checks/files/resolver.h"

#include "checks/platform/frameworks.h"
#include "checks/platform/packages.h"
#include "checks/files/inventory.h"
#include "checks/files/package_version.h"
#include "checks/files/paths.h"
#include "parsers/text.h"

namespace durable {
namespace {

using config::Value;

/// What `*` stands for if `text` matches the pattern.
std::optional<std::string_view> matchStar(std::string_view pattern, std::string_view text) {
  const size_t star = pattern.find('*');
  if (star == std::string_view::npos)
    return pattern == text ? std::optional<std::string_view>("") : std::nullopt;
  const std::string_view suffix = pattern.substr(star + 1);
  if (text.size() + 1 < pattern.size() || !text.starts_with(pattern.substr(0, star)) ||
      !text.ends_with(suffix))
    return std::nullopt;
  return text.substr(star, text.size() - star - suffix.size());
}

std::string replaceStar(std::string pattern, std::string_view with) {
  if (const size_t star = pattern.find('*'); star != std::string::npos)
    pattern.replace(star, 1, with);
  return pattern;
}

std::string_view withoutScriptExtension(std::string_view path) {
  if (ir::isScriptPath(path))
    path = path.substr(0, path.rfind('.'));
  return path.ends_with(".d") ? path.substr(0, path.size() - 2) : path;
}

} // namespace

bool Resolver::configure(std::vector<std::string> manifests, std::vector<Alias> aliases) {
  manifests_ = std::move(manifests);
  aliases_ = std::move(aliases);
  indexed_.emplace();
  workspace_.clear();
  bool allHold = true;
  const auto askAgain = [&](auto& answers, auto ask) {
    for (const auto& [key, before] : answers.take()) {
      const std::string_view folder = std::string_view(key).substr(0, key.find('\n'));
      const std::string_view name = std::string_view(key).substr(folder.size() + 1);
      allHold &= answers.get(key, [&] { return (this->*ask)(folder, name); }) == before;
    }
  };
  askAgain(located_, &Resolver::search);
  askAgain(versions_, &Resolver::searchVersion);
  return allHold;
}

const ir::Module* Resolver::resolve(const ir::Module& importer, std::string_view specifier) {
  const std::string& path = locate(importer.file->path(), specifier);
  return path.empty() ? nullptr : &files_.module(path);
}

const std::string& Resolver::locate(const std::string& importer, std::string_view specifier) {
  const std::string_view folder = paths::parent(importer);
  return located_.get(concat(folder, "\n", specifier), [&] { return search(folder, specifier); });
}

std::string Resolver::scriptAt(const std::string& path) {
  if (ir::isScriptPath(path) && !path.ends_with(".d.ts") && files_.isFile(path))
    return path;
  for (const std::string& stem : {std::string(withoutScriptExtension(path)), path + "/index"})
    for (const char* extension : {".ts", ".tsx", ".js", ".mts", ".mjs", ".jsx", ".cts", ".cjs"})
      if (files_.isFile(stem + extension))
        return stem + extension;
  return "";
}

std::string Resolver::nearest(std::string_view folder, std::initializer_list<std::string_view> names) {
  for (; !folder.empty(); folder = paths::parent(folder))
    for (const std::string_view name : names)
      if (std::string path = paths::join(folder, name); files_.isFile(path))
        return path;
  return "";
}

std::string Resolver::search(std::string_view folder, std::string_view specifier) {
  if (specifier.starts_with('.'))
    return scriptAt(paths::join(folder, specifier));
  if (contains(specifier, ":") || hasFrameworkModel(specifier))
    return "";
  for (const Alias& alias : aliases_)
    if (alias.specifier == specifier && paths::isWithin(folder, alias.folder))
      return scriptAt(alias.target);
  std::string found;
  if (specifier.starts_with('#')) {
    const std::string manifest = nearest(folder, {"package.json"});
    found = throughMap(files_.json(manifest)["imports"], paths::parent(manifest), specifier);
  }
  if (found.empty())
    found = throughTsconfig(nearest(folder, {"tsconfig.json", "jsconfig.json"}), specifier);
  return found.empty() ? inWorkspace(folder, specifier) : found;
}

/// Each config is tried before those that it extends, and only once.
std::string Resolver::throughTsconfig(const std::string& first, std::string_view specifier) {
  std::vector<std::string> waiting{first};
  std::unordered_set<std::string> seen;
  while (!waiting.empty()) {
    const std::string path = std::move(waiting.back());
    waiting.pop_back();
    const Value& tsconfig = files_.json(path);
    if (!tsconfig || !seen.insert(path).second)
      continue;
    const std::string_view folder = paths::parent(path);
    const Value& options = tsconfig["compilerOptions"];
    const std::string base = paths::join(folder, options["baseUrl"].text);
    std::string found = throughMap(options["paths"], base, specifier);
    if (found.empty() && options["baseUrl"])
      found = scriptAt(paths::join(base, specifier));
    if (!found.empty())
      return found;

    // Project references count too: Vite's templates keep `paths` in a referenced config.
    std::vector<std::string> others{tsconfig["extends"].text};
    for (const Value& parent : tsconfig["extends"].items)
      others.push_back(parent.text);
    if (path == first)
      for (const Value& reference : tsconfig["references"].items)
        if (reference["path"].text.ends_with(".json"))
          others.push_back(paths::join(folder, reference["path"].text));
    std::erase(others, "");
    for (auto other = others.rbegin(); other != others.rend(); ++other) {
      std::string target = paths::join(folder, *other);
      if (const std::string_view package = packageOf(*other); other->front() != '.' && other->front() != '/')
        target = workspaceFolder(folder, package) + other->substr(package.size());
      waiting.push_back(target.ends_with(".json") ? target : target + ".json");
    }
  }
  return "";
}

/// Looks `key` up in a map of patterns: `paths`, `imports` or `exports`. The most specific pattern wins.
std::string Resolver::throughMap(const Value& map, std::string_view folder, std::string_view key) {
  const Value* best = nullptr;
  for (const Value& entry : map.items)
    if (matchStar(entry.key, key) && (!best || entry.key.find('*') > best->key.find('*')))
      best = &entry;
  return best ? throughTarget(*best, folder, *matchStar(best->key, key)) : "";
}

/// A path, or a list or conditions of them. The first that leads to source is taken.
std::string Resolver::throughTarget(const Value& target, std::string_view folder, std::string_view star) {
  if (target.is(Value::Type::String))
    return sourceOf(folder, replaceStar(target.text, star));
  for (const Value* preferred : {&target["workerd"], &target["worker"]})
    if (*preferred)
      return throughTarget(*preferred, folder, star);
  for (const Value& option : target.items)
    if (std::string found = throughTarget(option, folder, star); !found.empty())
      return found;
  return "";
}

/// Maps built output back to the source it is built from.
std::string Resolver::sourceOf(std::string_view folder, std::string_view built) {
  std::string_view rest = built.starts_with("./") ? built.substr(2) : built;
  const auto first = [&] { return rest.substr(0, rest.find('/')); };
  if (!isBuildOutputFolder(first())) {
    std::string direct = scriptAt(paths::join(folder, built));
    if (!direct.empty() || first() != "lib")
      return direct;
  }
  while (contains(rest, "/")) {
    rest.remove_prefix(first().size() + 1);
    for (const std::string_view sources : {"src/", ""})
      if (std::string found = scriptAt(paths::join(folder, concat(sources, withoutScriptExtension(rest))));
          !found.empty())
        return found;
    if (!isOneOf(first(), {"esm", "es", "cjs", "mjs", "types", "lib"}))
      break;
  }
  return "";
}

/// Of several packages with one name, the one nearest to the importer.
std::string Resolver::workspaceFolder(std::string_view importerFolder, std::string_view package) {
  std::call_once(*indexed_, [&] {
    for (const std::string& manifest : manifests_)
      workspace_.emplace(files_.json(manifest)["name"].text, paths::parent(manifest));
  });
  const auto [begin, end] = workspace_.equal_range(package);
  for (; !importerFolder.empty(); importerFolder = paths::parent(importerFolder))
    for (auto entry = begin; entry != end; ++entry)
      if (paths::isWithin(entry->second, importerFolder))
        return entry->second;
  return "";
}

std::string Resolver::inWorkspace(std::string_view importerFolder, std::string_view specifier) {
  const std::string_view package = packageOf(specifier);
  const std::string folder = workspaceFolder(importerFolder, package);
  if (folder.empty() || package.empty())
    return "";
  const Value& manifest = files_.json(folder + "/package.json");
  const std::string subpath = concat(".", specifier.substr(package.size()));
  std::string found = throughMap(manifest["exports"], folder, subpath);
  if (subpath == ".")
    for (const std::string_view field : {"exports", "source", "module", "main"})
      if (found.empty() && (manifest[field].items.empty() || !manifest[field].items[0].key.starts_with('.')))
        found = throughTarget(manifest[field], folder, "");
  if (found.empty())
    found = scriptAt(paths::join(folder + "/src", subpath));
  return found.empty() ? sourceOf(folder, subpath) : found;
}

Version Resolver::versionOf(std::string_view package, const std::string& importer) {
  const std::string_view folder = paths::parent(importer);
  return versions_.get(concat(folder, "\n", package), [&] { return searchVersion(folder, package); });
}

Version Resolver::searchVersion(std::string_view folder, std::string_view package) {
  return findPackageVersion(files_, folder, package,
                            [&](std::string_view name) { return workspaceFolder(folder, name); });
}

} // namespace durable
