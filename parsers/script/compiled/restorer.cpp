#include "parsers/script/compiled/restorer.h"

#include "parsers/script/lowering.h"
#include "parsers/text.h"

namespace durable::ir {

void Restorer::restore() {
  const std::string_view text = module_.file->text();
  // Most files have no private members to restore, and are spared the walks.
  if (contains(text, "__classPrivateField") || contains(text, "__private") ||
      contains(text, "__publicField") || contains(text, "__setFunctionName") ||
      contains(text, "= new WeakMap()")) {
    Nodes lists;
    walk(module_.body, [&](const Node& node) {
      noteKeys(node);
      if (node.kind == Kind::Block || node.kind == Kind::Sequence)
        lists.push_back(&node);
      // `const A = (_a = class {}, ..., _a)`
      if (const Node* value = node.kind == Kind::Declare ? node.optional(1) : nullptr;
          value && value->kind == Kind::Sequence && isPlainAssignment((*value)[0], Kind::Name))
        Lowering::nameIfAnonymous((*value)[0].operands[1], node[0].text, node[0].span);
    });
    for (const Node* list : lists)
      restoreClassesIn(*list);
    walk(module_.body, [&](const Node& node) { restoreUse(node); });
  } else {
    restoreClassesIn(*module_.body);
  }
  if (contains(text, "__disposeResources") || contains(text, "__callDispose"))
    walk(module_.body, [&](const Node& node) { restoreUsing(node); });
  for (const Class* definition : module_.classes)
    if (definition->constructor)
      forwardArguments(*definition->constructor);
  restoreVariables(*module_.body);

  if (!hasChangedAssignments_)
    return;
  module_.assignedProperties.clear();
  walk(module_.body, [&](const Node& node) {
    if (node.kind == Kind::Assign && node[0].kind == Kind::Member && node[0][0].kind != Kind::This)
      module_.assignedProperties.insert(node[0].text);
  });
}

Node* Restorer::make(Kind kind, Span span, const Nodes& operands, std::string_view text) {
  return module_.arena.make<Node>(kind, span, text, module_.arena.copy(operands));
}

const Variable* Restorer::variableOf(const Node* node) {
  return node && node->kind == Kind::Name ? node->variable : nullptr;
}

bool Restorer::isPlainAssignment(const Node& node, Kind target) {
  return node.kind == Kind::Assign && node.text.empty() && node[0].kind == target;
}

bool Restorer::isAssignedOnce(const Variable* variable) const {
  return variable && variable->definition && !variable->definition->optional(1) &&
         scopes_.isWrittenOnce(*variable);
}

} // namespace durable::ir
