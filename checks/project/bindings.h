#pragma once

#include "checks/project/project.h"

/// Which bindings lead to which classes.
namespace durable {

/// The names that the class is bound under, and the folders of the Workers that bind it.
struct Reach {
  std::set<std::string_view> bindings;
  std::set<std::string_view> folders;
};

Reach reachOf(const Project& project, const DurableClass& type);
bool mentionsBinding(std::string_view text, const Reach& reach);
/// Those of the scripts, which must be sorted, that lie within reach and whose text may matter. If only a
/// text with one of some `names` can, say which: edits to other scripts then leave the saved answer alone.
std::vector<const ir::Module*> modulesWhere(const Project& project, const std::vector<std::string>& scripts,
                                            const Reach& reach,
                                            const std::function<bool(std::string_view)>& mayMatter,
                                            const std::set<std::string_view>& names = {});
/// The classes that are defined below the folder.
std::span<const std::shared_ptr<DurableClass>> classesWithin(const Project& project, std::string_view folder);

/// The class that a binding of the caller's Workers leads to, if it is in the repository.
const DurableClass* classBehind(const Project& project, const DurableClass& caller, std::string_view binding);

} // namespace durable
