#pragma once

#include "checks/files/files.h"

#include <span>

namespace durable::resolution {

/// Whose rules a search follows.
enum class Manner : uint8_t {
  /// esbuild's, with Wrangler's options.
  Bundler,
  /// The same below `node_modules`, where it prefers JavaScript to TypeScript. Only for finding files.
  Installed,
  /// Those of Node's `require`, by which Wrangler finds the target of an `alias`.
  Node,
  /// The bundler's, and then what other tools accept. For imports that esbuild would refuse.
  Lenient,
};

/// The endings that may be left out, in the order that they are tried.
std::span<const std::string_view> extensionsFor(Manner manner);
bool isDeclaration(std::string_view path);
/// Whether its ending says that it is not a script.
bool isAsset(std::string_view path);
bool isInNodeModules(std::string_view path);
/// `a.js` and `a.d.ts` both give `a`.
std::string_view withoutScriptExtension(std::string_view path);

/// Finds the file that a path stands for.
class Lookup {
public:
  explicit Lookup(Files& files) : files_(files) {}

  /// The file itself, the file with an ending added, or the TypeScript that compiles to it. Empty if none.
  std::string fileAt(const std::string& path, Manner manner);
  std::string indexIn(const std::string& folder, Manner manner);
  /// Where links lead, for any kind of file, under the name that the analysis knows it by.
  const std::string& behindLinks(const std::string& path);

  /// A clause on what is there in place of a missing script, or nothing.
  std::string nearMiss(const std::string& path);
  /// A clause on why `Files::json` gives nothing.
  std::string whyUnreadable(const std::string& path);

private:
  std::string withExtension(const std::string& stem, std::span<const std::string_view> extensions);
  std::string spellingOnDisk(const std::string& path);

  Files& files_;
  OnceMap<std::string> behindLinks_;
  /// A folder's entries by their names in lower case.
  OnceMap<std::unordered_map<std::string, std::string>> spellings_;
};

} // namespace durable::resolution
