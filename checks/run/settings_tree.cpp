#include "checks/run/settings_tree.h"

#include "checks/files/paths.h"
#include "parsers/text.h"

#include <algorithm>

namespace durable {
namespace {

/// The deepest folder that holds all the paths, but no folder above `root`.
std::string_view commonFolder(Files& files, const std::vector<std::string>& named, std::string_view root) {
  std::string_view folder = files.isFolder(named[0]) ? named[0] : paths::parent(named[0]);
  while (folder.size() > root.size() &&
         !std::ranges::all_of(named, [&](const std::string& path) { return paths::isWithin(path, folder); }))
    folder = paths::parent(folder);
  return folder;
}

bool namesRule(const Selection& selection, std::string_view rule) {
  return std::ranges::count(selection.extendSelect, rule) > 0 ||
         (selection.select && std::ranges::count(*selection.select, rule) > 0);
}

} // namespace

bool FolderSettings::selects(std::string_view rule) const {
  return std::ranges::find(selected, rule, &Rule::name) != selected.end();
}

SettingsTree::SettingsTree(llvm::vfs::FileSystem& fileSystem, Files& kept, std::vector<std::string> named,
                           const std::string& root, RuleList rules, Selection requested)
    : files_(fileSystem), kept_(kept), named_(std::move(named)), rules_(rules),
      requested_(std::move(requested)) {
  std::string_view folder = commonFolder(files_, named_, root);
  while (folder.size() > root.size() && !files_.isFile(paths::join(folder, settingsFileName)))
    folder = paths::parent(folder);
  top_ = folder;
  const std::string path = paths::join(top_, settingsFileName);
  main_ = withSelection(files_.isFile(path) ? readSettings(files_, path, rules) : Settings());
}

FolderSettings SettingsTree::withSelection(Settings settings) const {
  std::vector<const Rule*> selected = selectRules(rules_, {&settings.selection, &requested_});
  // It is a team's policy and not a fault, so neither `all` nor a glob turns it on.
  constexpr std::string_view policy = "unexplained-suppression";
  if (!namesRule(settings.selection, policy) && !namesRule(requested_, policy))
    std::erase_if(selected, [&](const Rule* rule) { return rule->name == policy; });
  return {std::move(settings), std::move(selected)};
}

const SettingsTree::Found& SettingsTree::find(std::string_view folder) const {
  return byFolder_.get(std::string(folder), [&] { return search(folder); });
}

SettingsTree::Found SettingsTree::search(std::string_view folder) const {
  if (folder == top_ || !paths::isWithin(folder, top_))
    return {&main_};
  const Found& above = find(paths::parent(folder));
  Found found{above.settings, nullptr, above.mistake};
  const std::string path = paths::join(folder, settingsFileName);
  if (contains(path, "/node_modules/") || !kept_.isFile(path))
    return found;
  try {
    found.own = std::make_unique<FolderSettings>(withSelection(readSettings(files_, path, rules_)));
    found.settings = found.own.get();
  } catch (const UsageError& error) {
    found.mistake = error.what();
  }
  return found;
}

const FolderSettings& SettingsTree::of(std::string_view file) const {
  return in(paths::parent(file));
}

std::vector<const FolderSettings*> SettingsTree::inUse(const Inventory& inventory) const {
  std::vector<const FolderSettings*> all{&main_};
  for (const std::vector<std::string>* list : {&inventory.wranglerConfigs, &inventory.scripts})
    for (const std::string& path : *list) {
      const Found& found = find(paths::parent(path));
      if (!found.mistake.empty() &&
          std::ranges::any_of(named_, [&](const std::string& it) { return paths::isWithin(path, it); }))
        throw UsageError(found.mistake);
      if (std::ranges::find(all, found.settings) == all.end())
        all.push_back(found.settings);
    }
  return all;
}

} // namespace durable
