#include "checks/project/inventory.h"

#include "checks/project/paths.h"
#include "parsers/config/wrangler.h"
#include "parsers/text.h"

namespace durable {
namespace {

bool isTestFolder(std::string_view name) {
  return isOneOf(name, {"test", "tests", "e2e", "testdata", "test-fixtures"}) ||
         (name.starts_with("__") && name.ends_with("__")) || name.ends_with("-tests") ||
         name.starts_with("tests-");
}

/// `room.test.ts` and `wrangler.e2e.jsonc`; also declarations and minified bundles, which hold no source.
bool isSkippedFile(std::string_view name) {
  const std::vector<std::string_view> parts = split(name, '.');
  for (size_t i = 1; i + 1 < parts.size(); ++i)
    if (isOneOf(parts[i], {"test", "tests", "spec", "e2e", "vitest", "test-d", "d", "min"}))
      return true;
  return name.starts_with("wrangler-test.");
}

class Walk {
public:
  Walk(Files& files, const IgnoreRules& excluded, Inventory& inventory)
      : files_(files), excluded_(excluded), inventory_(inventory) {}

  /// Visits `path` whatever its name, under the ignore files of the folders from `root` down to it.
  void visitNamed(const std::string& root, const std::string& path) {
    std::vector<std::string_view> above;
    for (auto folder = paths::parent(path); paths::isWithin(folder, root); folder = paths::parent(folder))
      above.insert(above.begin(), folder);
    ignored_.truncate(0);
    for (const std::string_view folder : above)
      readIgnoreFile(folder);
    if (files_.isFolder(path))
      visitFolder(path);
    else
      addFile(path);
  }

private:
  void readIgnoreFile(std::string_view folder) {
    ignored_.add(folder, files_.peek(paths::join(folder, ".gitignore")).file->text());
  }

  std::vector<std::string>* listFor(std::string_view name) const {
    if (config::isWranglerConfigName(name))
      return &inventory_.wranglerConfigs;
    if (name == "package.json")
      return &inventory_.manifests;
    return ir::isScriptPath(name) ? &inventory_.scripts : nullptr;
  }

  void addFile(const std::string& path) {
    if (auto* list = listFor(paths::name(path)))
      list->push_back(path);
  }

  bool isSkipped(const Files::Entry& entry) const {
    const std::string_view name = paths::name(entry.path);
    const bool byName = entry.isFolder ? name.starts_with('.') || name == "node_modules" ||
                                             isBuildOutputFolder(name) || isTestFolder(name)
                                       : !listFor(name) || isSkippedFile(name);
    // Many projects generate their Wrangler config and keep it out of git.
    const bool heedsGit = entry.isFolder || !config::isWranglerConfigName(name);
    return byName || excluded_.ignores(entry.path, entry.isFolder) ||
           (heedsGit && ignored_.ignores(entry.path, entry.isFolder));
  }

  void visitFolder(const std::string& folder) {
    std::string error;
    const std::vector<Files::Entry> entries = files_.list(folder, error);
    if (!error.empty())
      inventory_.unreadable.push_back({std::make_shared<SourceFile>(folder, ""), error});
    const size_t outerPatterns = ignored_.size();
    if (std::ranges::any_of(entries, [](const auto& entry) { return entry.path.ends_with("/.gitignore"); }))
      readIgnoreFile(folder);
    for (const Files::Entry& entry : entries) {
      if (isSkipped(entry))
        continue;
      if (entry.isFolder)
        visitFolder(entry.path);
      else
        addFile(entry.path);
    }
    ignored_.truncate(outerPatterns);
  }

  Files& files_;
  const IgnoreRules& excluded_;
  Inventory& inventory_;
  IgnoreRules ignored_;
};

} // namespace

bool isBuildOutputFolder(std::string_view name) {
  return isOneOf(name, {"dist", "build", "out", "coverage", ".wrangler", ".open-next", ".next", ".output",
                        ".svelte-kit", ".vercel", ".worker-next"});
}

std::string projectRoot(Files& files, const std::string& path, const std::string& workingFolder) {
  const std::string_view start = files.isFolder(path) ? path : paths::parent(path);
  std::string_view outermost =
      paths::isWithin(start, workingFolder) && workingFolder != "/" ? workingFolder : start;
  for (std::string_view folder = start; !folder.empty(); folder = paths::parent(folder)) {
    if (files.exists(paths::join(folder, ".git")))
      return std::string(folder);
    for (const std::string_view marker :
         {"package.json", "wrangler.json", "wrangler.jsonc", "wrangler.toml", "durable-tidy.toml"})
      if (folder.size() < outermost.size() && files.isFile(paths::join(folder, marker)))
        outermost = folder;
  }
  return std::string(outermost);
}

Inventory takeInventory(Files& files, const std::vector<std::string>& roots,
                        const std::vector<std::string>& named, const IgnoreRules& excluded) {
  Inventory inventory;
  Walk walk(files, excluded, inventory);
  for (const std::string& root : roots) {
    walk.visitNamed(root, root);
    for (const std::string& path : named)
      if (path != root && paths::isWithin(path, root))
        walk.visitNamed(root, path);
  }
  for (auto* list : {&inventory.scripts, &inventory.wranglerConfigs, &inventory.manifests}) {
    std::ranges::sort(*list);
    list->erase(std::unique(list->begin(), list->end()), list->end());
  }
  return inventory;
}

} // namespace durable
