// A compiler turns each use of a private member into a call of a helper.
#include "parsers/script/compiled/restorer.h"
#include "parsers/script/lowering.h"
#include "parsers/text.h"

namespace durable::ir {

/// The helpers are those of tslib and of esbuild's runtime.
Restorer::HelperCall Restorer::helperCallOf(const Node& node) {
  if (node.kind != Kind::Call || node.operands.size() < 3)
    return {};
  // In CommonJS it may be `(0, tslib.helper)(...)`.
  const Node& callee = node[0].kind == Kind::Sequence ? *node[0].operands.back() : node[0];
  if (!callee.text.starts_with("__") || (callee.kind != Kind::Name && callee.kind != Kind::Member))
    return {};
  // A bundler numbers the copies.
  const std::string_view name = callee.text.substr(0, callee.text.find_last_not_of("0123456789$") + 1);
  const auto keyAt = [&](size_t index) { return variableOf(node.optional(index)) ? &node[index] : &node[2]; };
  const auto kindAt = [&](size_t index) { return node.optional(index) ? node[index].text : ""; };
  const bool hasValue = node.optional(3) != nullptr;
  if (name == "__classPrivateFieldGet")
    return {Helper::Get, &node[1], keyAt(4), nullptr, nullptr, kindAt(3) == "a"};
  if (name == "__classPrivateFieldSet" && hasValue)
    return {Helper::Set, &node[1], keyAt(5), &node[3], nullptr, kindAt(4) == "a"};
  if (isOneOf(name, {"__privateGet", "__privateMethod"}))
    return {Helper::Get, &node[1], keyAt(3), nullptr, nullptr, name == "__privateGet"};
  if (name == "__privateSet" && hasValue)
    return {Helper::Set, &node[1], keyAt(4), &node[3], nullptr, true};
  if (name == "__privateWrapper")
    return {Helper::Wrapper, &node[1], keyAt(3), nullptr, node.optional(4), true};
  if (isOneOf(name, {"__classPrivateFieldIn", "__privateIn"}))
    return {Helper::In, &node[2], &node[1]};
  if (name == "__privateAdd")
    return {Helper::Add, &node[1], &node[2], node.optional(3)};
  if (name == "__publicField" && node[2].kind == Kind::String)
    return {Helper::PublicField, &node[1], &node[2], node.optional(3)};
  return {};
}

void Restorer::noteKeys(const Node& node) {
  const HelperCall call = helperCallOf(node);
  if (call.helper == Helper::None)
    return;
  usesHelpers_ = true;
  const Variable* brand = variableOf(&node[2]);
  for (const Node* key : {&node[2], call.key, call.getter})
    if (variableOf(key) && key != call.object)
      keys_[key->variable] = {brand, call.mayBeAccessor};
}

/// Empty if it stands for no member.
std::string_view Restorer::memberNameOf(const Node* key) const {
  const Variable* variable = variableOf(key);
  if (const auto found = names_.find(variable); found != names_.end())
    return found->second;
  // In `_m = function _m() {}`, the method knows itself by the second name.
  const Node* value = variable && variable->definition ? variable->definition->optional(1) : nullptr;
  const bool isMethod = value && value->kind == Kind::Function && value->function->name.starts_with('#');
  return isMethod ? value->function->name : "";
}

/// Null unless the call is of that helper, and for a member that is known.
const Node* Restorer::privateMember(const Node& call, Helper helper) {
  const HelperCall use = helperCallOf(call);
  const std::string_view name = use.helper == helper ? memberNameOf(use.key) : "";
  return name.empty() ? nullptr : make(Kind::Member, call.span, {use.object}, name);
}

/// It is given a node before those inside it.
void Restorer::restoreUse(const Node& node) {
  if (node.kind == Kind::Member && node.text == "_") {
    if (const Node* member = privateMember(node[0], Helper::Wrapper)) {
      edit(node) = *member;
      hasChangedAssignments_ = true;
    }
  } else if (const Node* member = privateMember(node, Helper::Get)) {
    edit(node) = *member;
  } else if (const Node* target = privateMember(node, Helper::Set)) {
    restoreAssignment(node, *target, *helperCallOf(node).value);
  } else if (const HelperCall call = helperCallOf(node); call.helper == Helper::In) {
    edit(node) = *make(Kind::Binary, node.span, {make(Kind::Opaque, call.key->span), call.object}, "in");
  } else if (node.kind == Kind::Call) {
    restoreCall(node);
  }
}

/// `get(a, _m).call(a, b)` is `a.#m(b)`, and so is `get(_t = a, _m).call(_t, b)`.
void Restorer::restoreCall(const Node& call) {
  if (call[0].kind != Kind::Member || call[0].text != "call" || !call.optional(1))
    return;
  const Node* member = privateMember(call[0][0], Helper::Get);
  if (!member)
    return;
  const Node& object = (*member)[0];
  const bool isSaved = isPlainAssignment(object, Kind::Name);
  const Node& receiver = isSaved ? object[0] : object;
  if (receiver.kind != call[1].kind || receiver.text != call[1].text ||
      (receiver.kind != Kind::This && receiver.kind != Kind::Name))
    return;
  Nodes operands(call.operands.begin() + 1, call.operands.end());
  operands[0] = make(Kind::Member, member->span, {isSaved ? &object[1] : &object}, member->text);
  edit(call).operands = module_.arena.copy(operands);
}

void Restorer::restoreAssignment(const Node& call, const Node& target, const Node& value) {
  hasChangedAssignments_ = true;
  const auto readsTarget = [&](const Node& read) {
    const Node* member = privateMember(read, Helper::Get);
    return member && member->text == target.text && (*member)[0].kind == Kind::This &&
           target[0].kind == Kind::This;
  };
  const Node* operand = &value;
  std::string_view operation;
  if (value.kind == Kind::Logical && readsTarget(value[0])) {
    operand = &value[1];
    operation = value.text;
  } else if (value.kind == Kind::Sequence && value.operands.size() > 1 &&
             isPlainAssignment(value[0], Kind::Name) && readsTarget(value[0][1])) {
    // `(_t = get(), _t++, _t)` or `(_t = get(), ++_t)`
    const Node& update = value[1];
    const bool givesUpdate = value.operands.size() == 2 ||
                             (value.operands.size() == 3 && variableOf(&value[2]) == value[0][0].variable);
    if (givesUpdate && update.kind == Kind::Assign && !update.text.empty() &&
        variableOf(&update[0]) == value[0][0].variable) {
      operand = &update[1];
      operation = update.text;
    }
  }
  Lowering::nameIfAnonymous(operand, target.text, target.span);
  edit(call) = *make(Kind::Assign, call.span, {&target, operand}, operation);
}

} // namespace durable::ir
