#include "checks/project/callers.h"

#include "checks/platform/packages.h"
#include "checks/project/clues.h"
#include "checks/files/paths.h"
#include "checks/trace/tracer.h"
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
    // `ctx.exports` reaches a class under its own name.
    reach.bindings.insert(hosting->declared->name);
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

/// Reads rather than peeks, so that the verdict is known to depend on each script that was searched.
std::vector<const ir::Module*> modulesWhere(const Project& project, const std::vector<std::string>& scripts,
                                            const Reach& reach,
                                            const std::function<bool(std::string_view)>& mayMatter) {
  std::vector<const ir::Module*> modules;
  for (const std::string& path : scripts)
    if (std::ranges::any_of(reach.folders,
                            [&](std::string_view folder) { return paths::isWithin(path, folder); }) &&
        mayMatter(project.files().read(path).file->text()))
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

bool mentionsBinding(std::string_view text, const Reach& reach) {
  return std::ranges::any_of(reach.bindings, [&](std::string_view name) { return containsName(text, name); });
}

/// The namespace that a call makes an id or a stub from, if it does, and the name that it gives.
std::pair<const ir::Node*, const ir::Node*> idCallOf(const ir::Node& node) {
  if (node.kind != ir::Kind::Call)
    return {};
  if (node[0].kind == ir::Kind::Member && isOneOf(node[0].text, {"idFromName", "getByName", "newUniqueId"}))
    return {&node[0][0], node[0].text == "newUniqueId" ? nullptr : node.optional(1)};
  if (makesStub("", node[0].text))
    return {node.optional(1), node.optional(2)};
  return {};
}

Population populationIn(const Project& project, const Reach& reach,
                        const std::vector<const ir::Module*>& modules) {
  using Size = Population::Size;
  Tracer tracer(project.resolver(), project.bindings());
  Population largest;
  std::set<std::string_view> fixedNames;
  for (const ir::Module* module : modules)
    ir::walk(module->body, [&](const ir::Node& node) {
      if (node.kind == ir::Kind::Call && std::ranges::count(urlRouters, node[0].text) > 0 &&
          largest.size < Size::OnePerKey)
        largest = {Size::OnePerKey, module->at(node.span)};
      const auto [space, name] = idCallOf(node);
      if (!space)
        return;
      const Atom* binding = reach.bindings.contains(space->text)
                                ? nullptr
                                : tracer.valueOf(*module, *space).find(Atom::Kind::Binding);
      if (!reach.bindings.contains(binding ? binding->text : space->text))
        return;
      const Value key = name ? tracer.valueOf(*module, *name) : Value();
      Size size = Size::OnePerKey;
      if (node[0].text == "newUniqueId" ||
          (key.origins.has(Source::Random) && !key.origins.hasAny({Source::Input, Source::Stored})))
        size = Size::Unbounded;
      else if (!name || (key.constant() && key.first->isExactString()))
        size = fixedNames.insert(key.string()).second && fixedNames.size() > 1 ? Size::OnePerKey : Size::One;
      if (size > largest.size)
        largest = {size, module->at(node.span)};
    });
  return largest;
}

} // namespace

Population populationOf(const Project& project, const DurableClass& type) {
  const Reach reach = reachOf(project, type);
  const bool isRouted = type.type().framework && type.type().framework->isLibrary();
  const auto mayMatter = [&](std::string_view text) {
    return mentionsBinding(text, reach) || (isRouted && routesByUrl(text));
  };
  return populationIn(project, reach,
                      modulesWhere(project, project.scriptsThatNameObjects(), reach, mayMatter));
}

Location unboundedIdOf(const Project& project, const DurableClass& type) {
  const Reach reach = reachOf(project, type);
  const Population population =
      populationIn(project, reach,
                   modulesWhere(project, project.scriptsThatNameObjects(), reach, [&](std::string_view text) {
                     const bool isRandom = contains(text, "Name(") && mayMakeRandomValue(text);
                     return (isRandom || contains(text, "newUniqueId")) && mentionsBinding(text, reach);
                   }));
  return population.size == Population::Size::Unbounded ? population.at : Location();
}

std::vector<const Hosting*> hostingsBehind(const Project& project, const DurableClass& caller,
                                           std::string_view binding) {
  std::vector<const Hosting*> behind;
  for (const Hosting* own : caller.hostings) {
    const auto& bindings = own->environment->bindings;
    const auto bound = std::ranges::find(bindings, binding, &config::ObjectBinding::name);
    const std::string_view className = bound == bindings.end() ? binding : std::string_view(bound->className);
    const std::string_view script =
        bound == bindings.end() ? std::string_view() : std::string_view(bound->scriptName);
    for (const Worker& worker : project.workers())
      for (const Hosting& hosting : worker.hostings)
        if (hosting.declared->name == className &&
            (script.empty() ? &worker == own->worker : hosting.environment->workerName == script))
          behind.push_back(&hosting);
  }
  return behind;
}

const DurableClass* classBehind(const Project& project, const DurableClass& caller,
                                std::string_view binding) {
  for (const Hosting* hosting : hostingsBehind(project, caller, binding))
    if (hosting->type)
      return hosting->type;
  return nullptr;
}

bool isDetachedByCaller(const Project& project, const DurableClass& type, const EntryPoint& entry) {
  const Reach reach = reachOf(project, type);
  const bool isRpc = entry.role == Role::Rpc;
  const std::string_view method = isRpc ? entry.name : "fetch";
  const auto mayCall = [&](std::string_view text) {
    return containsName(text, method) && (isRpc || mentionsBinding(text, reach));
  };
  bool found = false;
  for (const ir::Module* module : modulesWhere(project, project.scripts(), reach, mayCall))
    ir::walk(module->body, [&](const ir::Node& node) {
      const ir::Node* detached = detachedBy(node);
      found |= detached && callsMethod(*detached, method);
      if (detached && node.kind == ir::Kind::Call)
        ir::walk(detached, [&](const ir::Node& inner) { found |= callsMethod(inner, method); });
    });
  return found;
}

} // namespace durable
