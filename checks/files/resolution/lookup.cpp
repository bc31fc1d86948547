#include "checks/files/resolution/lookup.h"

#include "checks/files/paths.h"
#include "parsers/text.h"

#include <array>
#include <llvm/ADT/StringRef.h>

// Source: `loadAsFile` and the default extensions in esbuild 0.28, and "Modules" in Node's manual.
namespace durable::resolution {
namespace {

std::string_view endingOf(std::string_view path) {
  const std::string_view name = paths::name(path);
  return name.substr(std::min(name.rfind('.'), name.size()));
}

/// The endings of the TypeScript files that an import with this ending may mean.
std::vector<std::string_view> compiledFrom(std::string_view ending) {
  if (ending == ".js" || ending == ".jsx")
    return {".ts", ".tsx"};
  if (ending == ".mjs" || ending == ".cjs")
    return {ending == ".mjs" ? ".mts" : ".cts"};
  return {};
}

} // namespace

std::span<const std::string_view> extensionsFor(Manner manner) {
  static constexpr std::array<std::string_view, 6> bundler{".tsx", ".ts", ".jsx", ".js", ".css", ".json"};
  static constexpr std::array<std::string_view, 6> installed{".jsx", ".js", ".tsx", ".ts", ".css", ".json"};
  static constexpr std::array<std::string_view, 2> node{".js", ".json"};
  static constexpr std::array<std::string_view, 9> lenient{".tsx", ".ts",  ".jsx", ".js",  ".mts",
                                                           ".mjs", ".cts", ".cjs", ".json"};
  if (manner == Manner::Bundler)
    return bundler;
  if (manner == Manner::Installed)
    return installed;
  if (manner == Manner::Node)
    return node;
  return lenient;
}

bool isDeclaration(std::string_view path) {
  return path.ends_with(".d.ts") || path.ends_with(".d.mts") || path.ends_with(".d.cts");
}

bool isAsset(std::string_view path) {
  return isOneOf(endingOf(path),
                 {".json",    ".jsonc", ".yaml", ".yml",    ".toml",  ".xml",   ".csv",  ".sql",
                  ".graphql", ".gql",   ".html", ".txt",    ".md",    ".css",   ".scss", ".less",
                  ".wasm",    ".bin",   ".svg",  ".png",    ".jpg",   ".jpeg",  ".gif",  ".webp",
                  ".avif",    ".ico",   ".ttf",  ".otf",    ".woff",  ".woff2", ".pdf",  ".mp3",
                  ".mp4",     ".wav",   ".vue",  ".svelte", ".astro", ".mdx"});
}

bool isInNodeModules(std::string_view path) {
  return contains(path, "/node_modules/");
}

std::string_view withoutScriptExtension(std::string_view path) {
  if (!ir::isScriptPath(path))
    return path;
  return path.substr(0, path.rfind('.') - (isDeclaration(path) ? 2 : 0));
}

std::string Lookup::withExtension(const std::string& stem, std::span<const std::string_view> extensions) {
  for (const std::string_view extension : extensions)
    if (std::string path = concat(stem, extension); !isDeclaration(path) && files_.isFile(path))
      return path;
  return "";
}

std::string Lookup::fileAt(const std::string& path, Manner manner) {
  if (!isDeclaration(path) && files_.isFile(path))
    return path;
  std::string found = withExtension(path, extensionsFor(manner));
  if (!found.empty() || manner == Manner::Node)
    return found;
  return withExtension(std::string(withoutScriptExtension(path)), compiledFrom(endingOf(path)));
}

std::string Lookup::indexIn(const std::string& folder, Manner manner) {
  return withExtension(paths::join(folder, "index"), extensionsFor(manner));
}

const std::string& Lookup::behindLinks(const std::string& path) {
  return behindLinks_.get(path, [&] { return files_.canonical(files_.realPath(path)); });
}

/// The path that differs from this one at most in letter case, or nothing.
std::string Lookup::spellingOnDisk(const std::string& path) {
  std::string known(paths::parent(path));
  while (!known.empty() && !files_.isFolder(known))
    known.resize(paths::parent(known).size());
  for (const std::string_view name : split(std::string_view(path).substr(known.size()), '/')) {
    const auto& entries = spellings_.get(known, [&] {
      std::unordered_map<std::string, std::string> all;
      std::string ignored;
      for (const Files::Entry& entry : files_.list(known, ignored))
        all.emplace(llvm::StringRef(paths::name(entry.path)).lower(), entry.path);
      return all;
    });
    const auto found = entries.find(llvm::StringRef(name).lower());
    if (found == entries.end())
      return "";
    known = found->second;
  }
  return known;
}

std::string Lookup::nearMiss(const std::string& path) {
  for (const std::string& stem : {std::string(withoutScriptExtension(path)), path + "/index"}) {
    for (const std::string_view extension : extensionsFor(Manner::Lenient)) {
      const std::string wanted = concat(stem, extension);
      const std::string found = spellingOnDisk(wanted);
      if (found.empty() || found == wanted)
        continue;
      const auto differs = static_cast<size_t>(std::ranges::mismatch(found, wanted).in1 - found.begin());
      return concat("its letter case differs from ", ticked(found.substr(found.rfind('/', differs) + 1)));
    }
    for (const char* extension : {".d.ts", ".d.mts", ".d.cts"})
      if (files_.isFile(stem + extension))
        return "only its type declarations exist";
  }
  return "";
}

std::string Lookup::whyUnreadable(const std::string& path) {
  const std::string name = ticked(paths::name(path));
  if (!files_.isFile(path))
    return name + " does not exist";
  const Files::Contents contents = files_.peek(path);
  if (!contents.error.empty())
    return concat(name, " is left out, as ", contents.error);
  const Problem problem = config::readJson(*contents.file).error.value_or(Problem{{}, "it is not an object"});
  return concat(name, " does not parse (line ",
                std::to_string(contents.file->position(problem.span.begin).line), ": ", problem.message, ")");
}

} // namespace durable::resolution
