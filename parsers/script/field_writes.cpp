#include "parsers/script/field_writes.h"

#include "parsers/text.h"

namespace durable::ir {
namespace {

/// `this`, or the `self` of `const self = this`.
bool isThis(const Node& node) {
  const Node* definition = node.kind == Kind::Name && node.variable ? node.variable->definition : nullptr;
  return node.kind == Kind::This ||
         (definition && definition->kind == Kind::Declare && (*definition)[0].kind == Kind::Name &&
          definition->optional(1) && (*definition)[1].kind == Kind::This);
}

struct FieldWriteFinder {
  std::vector<FieldWrite> writes;
  const Function* method = nullptr;

  void note(const Node& target, const Node& value, bool replaces, bool inConstructor) {
    if (target.kind == Kind::Index && !replaces)
      return note(target[0], value, false, inConstructor);
    if (target.kind != Kind::Member || !isThis(target[0]))
      return;
    const bool isScalar = value.kind == Kind::Nothing || value.kind == Kind::Boolean ||
                          value.kind == Kind::Number || value.kind == Kind::String ||
                          value.kind == Kind::Template || value.kind == Kind::Binary ||
                          value.kind == Kind::Unary;
    writes.push_back({target.text, method, replaces, inConstructor, !isScalar});
  }

  void search(const Function& function, bool inConstructor) {
    for (const Node* parameter : function.parameters)
      search(*parameter, inConstructor);
    search(*function.body, inConstructor);
  }

  void search(const Node& node, bool inConstructor) {
    for (const Node* operand : node.operands)
      if (operand)
        search(*operand, inConstructor);
    if (node.kind == Kind::Function)
      search(*node.function, false);
    else if (node.kind == Kind::Assign && node[0].kind == Kind::Index)
      note(node[0][0], node[1], false, inConstructor);
    else if (node.kind == Kind::Assign)
      note(node[0], node[1], true, inConstructor);
    else if (node.kind == Kind::Call && node[0].kind == Kind::Member && node.operands.size() > 1 &&
             isOneOf(node[0].text, {"set", "add", "push", "unshift"}))
      note(node[0][0], *node.operands.back(), false, inConstructor);
  }
};

} // namespace

std::vector<FieldWrite> fieldWritesOf(const Class& definition) {
  FieldWriteFinder finder;
  const auto search = [&](const Function* method) {
    finder.method = method;
    if (method)
      finder.search(*method, method == definition.constructor);
  };
  search(definition.constructor);
  for (const Member& member : definition.members)
    search(member.function);
  return std::move(finder.writes);
}

} // namespace durable::ir
