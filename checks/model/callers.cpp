#include "checks/model/callers.h"

#include "checks/project/paths.h"
#include "parsers/text.h"

namespace durable {
namespace {

/// The names that the class is bound under, and the folders of the Workers that bind it.
struct Reach {
  std::set<std::string_view> bindings;
  std::set<std::string_view> folders;
};

Reach reachOf(const Project& project, const DurableClass& type) {
  Reach reach;
  for (const Hosting* hosting : type.hostings) {
    reach.folders.insert(hosting->worker->folder());
    for (const Worker& worker : project.workers())
      for (const config::Environment* environment : worker.environments)
        for (const config::ObjectBinding& binding : environment->bindings)
          if (binding.className == hosting->declared->name &&
              (binding.scriptName.empty() ? &worker == hosting->worker
                                          : binding.scriptName == hosting->environment->workerName)) {
            reach.bindings.insert(binding.name);
            reach.folders.insert(worker.folder());
          }
  }
  if (reach.folders.empty())
    reach.folders.insert(paths::parent(type.location().file->path()));
  return reach;
}

std::vector<const ir::Module*> modulesWhere(const Project& project, const Reach& reach,
                                            const std::function<bool(std::string_view)>& mayMatter) {
  std::vector<const ir::Module*> modules;
  for (const std::string& path : project.scripts())
    if (std::ranges::any_of(reach.folders,
                            [&](std::string_view folder) { return paths::isWithin(path, folder); }) &&
        mayMatter(project.files().peek(path).file->text()))
      modules.push_back(&project.files().module(path));
  return modules;
}

/// The expression whose promise this node lets go of, if it does.
const ir::Node* detachedBy(const ir::Node& node) {
  if (node.kind == ir::Kind::Call && node[0].text == "waitUntil")
    return node.optional(1);
  const bool floats = node.kind == ir::Kind::Discard && node[0].kind == ir::Kind::Call;
  return floats || (node.kind == ir::Kind::Unary && node.text == "void") ? &node[0] : nullptr;
}

/// Whether it is `stub.method(...)`, perhaps with `.then` or `.catch` after it.
bool callsMethod(const ir::Node& node, std::string_view method) {
  if (node.kind == ir::Kind::Name && node.variable && node.variable->definition &&
      node.variable->definition->optional(1) && (*node.variable->definition)[1].kind == ir::Kind::Call &&
      (*node.variable->definition)[1].span.end <= node.span.begin)
    return callsMethod((*node.variable->definition)[1], method);
  if (node.kind != ir::Kind::Call || node[0].kind != ir::Kind::Member)
    return false;
  return node[0].text == method
             ? node[0][0].kind != ir::Kind::This
             : isOneOf(node[0].text, {"then", "catch", "finally"}) && callsMethod(node[0][0], method);
}

} // namespace

bool isDetachedByCaller(const Project& project, const DurableClass& type, const EntryPoint& entry) {
  const Reach reach = reachOf(project, type);
  const bool isRpc = entry.role == Role::Rpc;
  const std::string_view method = isRpc ? entry.name : "fetch";
  const auto mayCall = [&](std::string_view text) {
    return containsName(text, method) &&
           (isRpc || std::ranges::any_of(reach.bindings,
                                         [&](std::string_view name) { return containsName(text, name); }));
  };
  bool found = false;
  for (const ir::Module* module : modulesWhere(project, reach, mayCall))
    ir::walk(module->body, [&](const ir::Node& node) {
      const ir::Node* detached = detachedBy(node);
      found |= detached && callsMethod(*detached, method);
      if (detached && node.kind == ir::Kind::Call)
        ir::walk(detached, [&](const ir::Node& inner) { found |= callsMethod(inner, method); });
    });
  return found;
}

} // namespace durable
