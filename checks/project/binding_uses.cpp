#include "checks/project/binding_uses.h"

#include "checks/platform/packages.h"
#include "parsers/text.h"

namespace durable {
namespace {

/// `main` first, then what it imports or re-exports, nearest first.
std::vector<const ir::Module*> modulesReachedFrom(const Project& project, const ir::Module& main) {
  std::vector<const ir::Module*> reached{&main};
  std::set<const ir::Module*> seen{&main};
  for (size_t i = 0; i < reached.size(); ++i) {
    const ir::Module& module = *reached[i];
    std::set<std::string_view> specifiers(module.starExports.begin(), module.starExports.end());
    for (const ir::Variable* variable : module.variables)
      specifiers.insert(variable->importedFrom);
    for (const auto& [name, entry] : module.exports)
      specifiers.insert(entry.from);
    specifiers.erase("");
    for (const std::string_view specifier : specifiers)
      if (const ir::Module* next = project.resolver().resolve(module, specifier);
          next && seen.insert(next).second)
        reached.push_back(next);
  }
  return reached;
}

/// The environment is given to the code, or imported under the platform's name for it. So it is anything but
/// a constant of a module, such as an enum with a member of the binding's name.
bool mayBeEnv(const ir::Node& node) {
  if (node.kind == ir::Kind::Member)
    return node.text == "env" || mayBeEnv(node[0]);
  return node.kind != ir::Kind::Name ||
         (node.variable && (node.variable->owner || node.variable->importedName == "env"));
}

bool readsBinding(const ir::Node& node, std::string_view binding) {
  if (node.kind == ir::Kind::Member)
    return node.text == binding && mayBeEnv(node[0]);
  if (node.kind == ir::Kind::Index)
    return node[1].kind == ir::Kind::String && node[1].text == binding && mayBeEnv(node[0]);
  return node.kind == ir::Kind::Declare && node[0].kind == ir::Kind::ObjectPattern && node.optional(1) &&
         mayBeEnv(node[1]) && std::ranges::count(node[0].operands, binding, &ir::Node::text) > 0;
}

bool isTested(const ir::Node& condition, std::string_view binding) {
  return condition.kind == ir::Kind::Logical
             ? isTested(condition[0], binding) || isTested(condition[1], binding)
             : readsBinding(condition, binding);
}

/// `if (env.X)`, `!env.X`, `env.X ?? other`, `other && env.X`, `env.X?.get()`.
bool checksForBinding(const ir::Module& module, const ir::Node& node, std::string_view binding) {
  if (node.kind == ir::Kind::Logical && node.text == "&&")
    return isTested(node, binding);
  const bool testsFirst = node.kind == ir::Kind::If || node.kind == ir::Kind::Conditional ||
                          node.kind == ir::Kind::Logical || node.kind == ir::Kind::Unary;
  return testsFirst
             ? isTested(node[0], binding)
             : readsBinding(node, binding) && module.file->text().substr(node.span.end).starts_with("?.");
}

/// These look the binding up by a name in the request's URL.
bool routesByName(const ir::Node& node) {
  return node.kind == ir::Kind::Call && node[0].kind == ir::Kind::Name && node[0].variable &&
         std::ranges::count(urlRouters, node[0].variable->importedName) > 0;
}

} // namespace

Location dependenceOn(const Project& project, const ir::Module& main, std::string_view binding) {
  Location named;
  Location routed;
  bool isOptional = false;
  for (const ir::Module* module : modulesReachedFrom(project, main))
    ir::walk(module->body, [&](const ir::Node& node) {
      if (!named && readsBinding(node, binding))
        named = module->at(node.span);
      if (!routed && routesByName(node))
        routed = module->at(node[0].span);
      isOptional |= checksForBinding(*module, node, binding);
    });
  if (isOptional)
    return {};
  return named ? named : routed;
}

} // namespace durable
