#include "checks/files/inventory.h"

#include "checks/files/parallel.h"
#include "checks/files/paths.h"
#include "parsers/config/wrangler.h"
#include "parsers/text.h"

#include <array>
#include <iterator>

namespace durable {
namespace {

bool isTestFolder(std::string_view name) {
  return isOneOf(name, {"test", "tests", "e2e", "testdata"}) || name.ends_with("-fixture") ||
         name.ends_with("-fixtures") || (name.starts_with("__") && name.ends_with("__")) ||
         name.ends_with("-tests") || name.starts_with("tests-");
}

/// `room.test.ts` and `wrangler.e2e.jsonc`; also declarations and minified bundles, which hold no source.
bool isSkippedFile(std::string_view name) {
  const std::vector<std::string_view> parts = split(name, '.');
  for (size_t i = 1; i + 1 < parts.size(); ++i)
    if (isOneOf(parts[i], {"test", "tests", "spec", "e2e", "vitest", "test-d", "d", "min"}))
      return true;
  return name.starts_with("wrangler-test.");
}

using List = std::vector<std::string> Inventory::*;
constexpr std::array<List, 5> allLists{&Inventory::scripts, &Inventory::wranglerConfigs,
                                       &Inventory::manifests, &Inventory::commandFiles, &Inventory::links};

/// Null for a file that does not matter.
List listFor(std::string_view name) {
  if (config::isWranglerConfigName(name))
    return &Inventory::wranglerConfigs;
  if (name == "package.json")
    return &Inventory::manifests;
  if (ir::isScriptPath(name))
    return &Inventory::scripts;
  return isCommandFileName(name) ? &Inventory::commandFiles : nullptr;
}

struct Folder {
  std::string path;
  /// From the ignore files above it.
  std::shared_ptr<const IgnoreRules> ignored;
};

/// What one folder holds.
struct Listing {
  std::vector<std::string> files;
  std::vector<Folder> folders;
  std::vector<std::string> links;
  std::string error;
};

class Walk {
public:
  Walk(Files& files, const Exclusions& excluded) : files_(files), excluded_(excluded) {}

  /// Takes `path` whatever its name, under the ignore files of the folders from `root` down to it.
  void start(const std::string& root, const std::string& path) {
    std::vector<std::string_view> above;
    for (auto folder = paths::parent(path); paths::isWithin(folder, root); folder = paths::parent(folder))
      above.insert(above.begin(), folder);
    auto ignored = std::make_shared<const IgnoreRules>();
    for (const std::string_view folder : above)
      ignored = withIgnoreFile(*ignored, folder);
    if (files_.isFolder(path))
      waiting_.push_back({path, ignored});
    else
      addFile(path);
  }

  /// Lists the folders of each depth side by side.
  Inventory finish(unsigned threads) {
    while (!waiting_.empty()) {
      const std::vector<Folder> folders = std::exchange(waiting_, {});
      std::vector<Listing> listings(folders.size());
      inParallel(folders.size(), threads, [&](size_t i) { listings[i] = list(folders[i]); });
      for (size_t i = 0; i < folders.size(); ++i) {
        if (!listings[i].error.empty())
          inventory_.unreadable.push_back(
              {std::make_shared<SourceFile>(folders[i].path, ""), listings[i].error});
        for (std::string& path : listings[i].files)
          addFile(std::move(path));
        std::ranges::move(listings[i].links, std::back_inserter(inventory_.links));
        std::ranges::move(listings[i].folders, std::back_inserter(waiting_));
      }
    }
    for (const List member : allLists) {
      std::vector<std::string>& paths = inventory_.*member;
      std::ranges::sort(paths);
      paths.erase(std::unique(paths.begin(), paths.end()), paths.end());
    }
    return std::move(inventory_);
  }

private:
  std::shared_ptr<const IgnoreRules> withIgnoreFile(IgnoreRules rules, std::string_view folder) const {
    rules.add(folder, files_.peek(paths::join(folder, ".gitignore")).file->text());
    return std::make_shared<const IgnoreRules>(std::move(rules));
  }

  void addFile(std::string path) {
    if (const List member = listFor(paths::name(path)))
      (inventory_.*member).push_back(std::move(path));
  }

  bool isSkipped(const Files::Entry& entry, const IgnoreRules& ignored, const IgnoreRules& excluded) const {
    const std::string_view name = paths::name(entry.path);
    const bool byName = entry.isFolder ? name.starts_with('.') || name == "node_modules" ||
                                             isBuildOutputFolder(name) || isTestFolder(name)
                                       : !listFor(name) || isSkippedFile(name);
    // Many projects generate their Wrangler config and keep it out of git.
    const bool heedsGit = entry.isFolder || !config::isWranglerConfigName(name);
    return byName || excluded.ignores(entry.path, entry.isFolder) ||
           (heedsGit && ignored.ignores(entry.path, entry.isFolder));
  }

  Listing list(const Folder& folder) const {
    Listing listing;
    std::vector<Files::Entry> entries = files_.list(folder.path, listing.error);
    const bool hasIgnoreFile =
        std::ranges::any_of(entries, [](const auto& entry) { return entry.path.ends_with("/.gitignore"); });
    const auto ignored = hasIgnoreFile ? withIgnoreFile(*folder.ignored, folder.path) : folder.ignored;
    const IgnoreRules& excluded = excluded_(folder.path);
    for (Files::Entry& entry : entries) {
      if (isSkipped(entry, *ignored, excluded))
        continue;
      if (entry.isLink)
        listing.links.push_back(entry.path);
      if (!entry.isFolder)
        listing.files.push_back(std::move(entry.path));
      else if (!entry.isLink) // So that no walk can loop.
        listing.folders.push_back({std::move(entry.path), ignored});
    }
    return listing;
  }

  Files& files_;
  const Exclusions& excluded_;
  std::vector<Folder> waiting_;
  Inventory inventory_;
};

} // namespace

bool isBuildOutputFolder(std::string_view name) {
  return isOneOf(name, {"dist", "build", "out", "coverage", ".wrangler", ".open-next", ".next", ".output",
                        ".svelte-kit", ".vercel", ".worker-next"});
}

bool isCommandFileName(std::string_view name) {
  const std::string_view extension = name.substr(std::min(name.rfind('.'), name.size()));
  if (extension == ".md")
    return name.starts_with("README") || name.starts_with("DEPLOY") || name.starts_with("deploy");
  return (isOneOf(extension, {".yml", ".yaml", ".sh", ".bash", ".ps1", ".bat", ".mk", ".tf", ".capnp"}) &&
          name != "pnpm-lock.yaml") ||
         isOneOf(name, {"Makefile", "makefile", "justfile", "Justfile", "Jenkinsfile", "Dockerfile",
                        "project.json", "deno.json", "mise.toml", ".mise.toml"}) ||
         name == "deploy" || name == "deploy.py" || name.starts_with("wrangler");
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
                        const std::vector<std::string>& named, const Exclusions& excluded, unsigned threads) {
  Walk walk(files, excluded);
  for (const std::string& root : roots) {
    walk.start(root, root);
    for (const std::string& path : named)
      if (path != root && paths::isWithin(path, root))
        walk.start(root, path);
  }
  return walk.finish(threads);
}

} // namespace durable
