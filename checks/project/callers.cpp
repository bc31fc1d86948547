#include "checks/project/callers.h"

#include "checks/project/bindings.h"
#include "parsers/text.h"

#include <llvm/ADT/STLExtras.h>

namespace durable {
namespace {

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

/// What one script shows of the calls to a class.
struct Mentions {
  /// Strings, and the members of anything but `this`.
  std::unordered_set<std::string_view> names;
  /// The methods that it calls on anything but `this`.
  std::unordered_set<std::string_view> methods;
  bool callsByIndex = false;
  bool usesBinding = false;
};

const Mentions& mentionsIn(const ir::Module& module, const DurableClass& type, const Reach& reach) {
  return type.cachedForNow<Mentions>(module.file->path(), [&] {
    Mentions found;
    ir::walk(module.body, [&](const ir::Node& node) {
      if (node.kind == ir::Kind::String || (node.kind == ir::Kind::Member && node[0].kind != ir::Kind::This))
        found.names.insert(node.text);
      if (node.kind == ir::Kind::Call && node[0].kind == ir::Kind::Member &&
          node[0][0].kind != ir::Kind::This)
        found.methods.insert(node[0].text);
      found.callsByIndex |= node.kind == ir::Kind::Call && node[0].kind == ir::Kind::Index;
      found.usesBinding |= node.kind == ir::Kind::Member && reach.bindings.contains(node.text);
    });
    return found;
  });
}

/// The scripts that may call the method.
std::vector<const ir::Module*> modulesNaming(const Project& project, const DurableClass& type,
                                             const Reach& reach, std::string_view method) {
  auto modules = type.cachedForNow<std::vector<const ir::Module*>>("with a binding", [&] {
    const auto hasBinding = [&](std::string_view text) { return mentionsBinding(text, reach); };
    return modulesWhere(project, project.scripts(), reach, hasBinding, reach.bindings);
  });
  const auto isOtherCaller = [&](std::string_view text) {
    const auto startOf = [](const ir::Module* it) { return it->file->text().data(); };
    return std::ranges::count(modules, text.data(), startOf) == 0 && containsName(text, method);
  };
  llvm::append_range(modules, modulesWhere(project, project.scripts(), reach, isOtherCaller, {method}));
  return modules;
}

} // namespace

bool isSeenCalled(const Project& project, const DurableClass& type, const EntryPoint& method) {
  const Reach& reach = reachOf(project, type);
  return std::ranges::any_of(modulesNaming(project, type, reach, method.name), [&](const ir::Module* it) {
    return it->file.get() != type.location().file &&
           mentionsIn(*it, type, reach).methods.contains(method.name);
  });
}

bool mayBeCalled(const Project& project, const DurableClass& type, const EntryPoint& method) {
  const Reach& reach = reachOf(project, type);
  bool isNamed = false;
  bool isBindingUsed = false;
  for (const ir::Module* module : modulesNaming(project, type, reach, method.name)) {
    const Mentions& mentions = mentionsIn(*module, type, reach);
    isNamed |= mentions.callsByIndex || mentions.names.contains(method.name);
    isBindingUsed |= mentions.usesBinding;
  }
  return isNamed || !isBindingUsed || (type.type().framework && type.type().framework->isLibrary());
}

bool isDetachedByCaller(const Project& project, const DurableClass& type, const EntryPoint& entry) {
  const Reach reach = reachOf(project, type);
  const bool isRpc = entry.role == Role::Rpc;
  const std::string_view method = isRpc ? entry.name : "fetch";
  const auto mayCall = [&](std::string_view text) {
    return containsName(text, method) && (isRpc || mentionsBinding(text, reach));
  };
  bool found = false;
  const std::set<std::string_view> names = isRpc ? std::set{method} : reach.bindings;
  for (const ir::Module* module : modulesWhere(project, project.scripts(), reach, mayCall, names))
    ir::walk(module->body, [&](const ir::Node& node) {
      const ir::Node* detached = detachedBy(node);
      found |= detached && callsMethod(*detached, method);
      if (detached && node.kind == ir::Kind::Call)
        ir::walk(detached, [&](const ir::Node& inner) { found |= callsMethod(inner, method); });
    });
  return found;
}

} // namespace durable
