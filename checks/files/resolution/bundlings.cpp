#include "checks/files/resolution/bundlings.h"

#include "checks/files/paths.h"
#include "checks/files/resolution/patterns.h"

#include <algorithm>

namespace durable::resolution {

Bundlings::Bundlings(const std::vector<Resolver::Bundling>& all) {
  for (const Resolver::Bundling& given : all) {
    Resolver::Bundling& merged = byFolder_[given.folder];
    merged.folder = given.folder;
    for (const auto& [specifier, target] : given.aliases)
      merged.aliases.emplace(specifier, isRelative(target) ? paths::join(given.folder, target) : target);
    for (const std::string& tsconfig : given.tsconfigs)
      if (std::ranges::find(merged.tsconfigs, tsconfig) == merged.tsconfigs.end())
        merged.tsconfigs.push_back(tsconfig);
  }
  if (byFolder_.empty())
    return;
  const Resolver::Bundling& first = byFolder_.begin()->second;
  if (std::ranges::all_of(byFolder_, [&](const auto& it) {
        return it.second.aliases == first.aliases && it.second.tsconfigs == first.tsconfigs;
      }))
    common_ = first;
}

const Resolver::Bundling& Bundlings::of(std::string_view folder) const {
  for (; !folder.empty(); folder = paths::parent(folder))
    if (const auto found = byFolder_.find(folder); found != byFolder_.end())
      return found->second;
  return common_;
}

} // namespace durable::resolution
