#include "checks/project/bindings.h"

#include "checks/files/cache/inputs.h"
#include "checks/files/paths.h"
#include "parsers/text.h"

namespace durable {
namespace {

/// Of items that are sorted by path, those below the folder.
template <typename Item, typename PathOf>
std::span<const Item> itemsWithin(const std::vector<Item>& items, std::string_view folder, PathOf pathOf) {
  const std::string prefix = concat(folder, folder.ends_with('/') ? "" : "/");
  const auto first = std::ranges::lower_bound(items, prefix, {}, pathOf);
  return {first, std::partition_point(first, items.end(),
                                      [&](const Item& it) { return pathOf(it).starts_with(prefix); })};
}

BindingIndex::Address addressBehind(const Hosting& caller, std::string_view binding) {
  const auto& bindings = caller.environment->bindings;
  const auto bound = std::ranges::find(bindings, binding, &config::ObjectBinding::name);
  return bound == bindings.end()
             ? BindingIndex::addressOf(*caller.worker, "", binding)
             : BindingIndex::addressOf(*caller.worker, bound->scriptName, bound->className);
}

} // namespace

Reach reachOf(const Project& project, const DurableClass& type) {
  Reach reach;
  std::set<BindingIndex::Address> addresses;
  for (const Hosting* hosting : type.hostings) {
    reach.folders.insert(hosting->worker->folder());
    // `ctx.exports` reaches a class under its own name.
    reach.bindings.insert(hosting->declared->name);
    addresses.merge(BindingIndex::addressesOf(*hosting));
  }
  for (const BindingIndex::Address& address : addresses) {
    const BindingIndex::Entry& entry = project.bindingIndex().at(address);
    reach.bindings.insert(entry.bindings.begin(), entry.bindings.end());
    reach.folders.insert(entry.folders.begin(), entry.folders.end());
  }
  if (reach.folders.empty())
    reach.folders.insert(paths::parent(type.location().file->path()));
  return reach;
}

/// Reads rather than peeks, so that the verdict is known to depend on each script that was searched.
std::vector<const ir::Module*> modulesWhere(const Project& project, const std::vector<std::string>& scripts,
                                            const Reach& reach,
                                            const std::function<bool(std::string_view)>& mayMatter,
                                            const std::set<std::string_view>& names) {
  std::set<const std::string*> near;
  for (const std::string_view folder : reach.folders)
    for (const std::string& path : itemsWithin(scripts, folder, std::identity()))
      near.insert(&path);
  std::vector<const ir::Module*> modules;
  for (const std::string_view name : names)
    const cache::Asked sought(cache::Input::Sought, name);
  const auto textOf = [&](const std::string& path) {
    const cache::Asked asked(names.empty() ? cache::Input::Text : cache::Input::Searched, path);
    return project.files().read(path).file->text();
  };
  for (const std::string* path : near)
    if (mayMatter(textOf(*path)))
      modules.push_back(&project.files().module(*path));
  return modules;
}

std::span<const std::shared_ptr<DurableClass>> classesWithin(const Project& project,
                                                             std::string_view folder) {
  return itemsWithin(project.classes(), folder,
                     [](const auto& type) -> const std::string& { return type->location().file->path(); });
}

bool mentionsBinding(std::string_view text, const Reach& reach) {
  return std::ranges::any_of(reach.bindings, [&](std::string_view name) { return containsName(text, name); });
}

const DurableClass* classBehind(const Project& project, const DurableClass& caller,
                                std::string_view binding) {
  const cache::Asked asked(cache::Input::Other, binding);
  std::set<BindingIndex::Address> seen;
  for (const Hosting* own : caller.hostings)
    if (const BindingIndex::Address address = addressBehind(*own, binding); seen.insert(address).second)
      for (const Hosting* hosting : project.bindingIndex().at(address).hostings)
        if (hosting->type)
          return hosting->type;
  return nullptr;
}

} // namespace durable
