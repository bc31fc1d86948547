// A compiler moves a class's private methods and static fields to the statements that follow it, and its
// other fields to the constructor.
#include "parsers/script/compiled/restorer.h"
#include "parsers/script/lowering.h"
#include "parsers/text.h"

namespace durable::ir {
namespace {

bool isNewGlobal(const Node& node, std::string_view name) {
  return node.kind == Kind::New && node.operands.size() == 1 && node[0].kind == Kind::Name &&
         !node[0].variable && node[0].text == name;
}

/// Takes off `suffix`, and the number that a bundler puts after a name to make it unique.
bool removeSuffix(std::string_view& name, std::string_view suffix) {
  const std::string_view stem = name.substr(0, name.find_last_not_of("0123456789$") + 1);
  if (!stem.ends_with(suffix))
    return false;
  name = stem.substr(0, stem.size() - suffix.size());
  return true;
}

/// tsc calls the member `#x` of `A` `_A_x`, and esbuild calls it `_x`.
std::string privateNameOf(std::string_view variable, std::string_view className) {
  const std::string prefix = concat("_", className, "_");
  return concat("#", variable.substr(variable.starts_with(prefix) ? prefix.size()
                                     : variable.starts_with('_')  ? 1
                                                                  : 0));
}

} // namespace

/// `list` is a block or a sequence.
void Restorer::restoreClassesIn(const Node& list) {
  TrailedClass trailed;
  const auto finish = [&] {
    if (!trailed.definition)
      return;
    restoreConstructor(trailed);
    if (trailed.members.size() > trailed.definition->members.size())
      edit(*trailed.definition).members = module_.arena.copy(trailed.members);
    trailed = {};
  };
  const auto takes = [&](const Node* step) { return trailed.definition && absorb(*step, trailed); };
  Nodes kept;
  for (const Node* item : list.operands) {
    const Node& step = item->kind == Kind::Discard ? (*item)[0] : *item;
    const Node* value =
        step.kind == Kind::Declare || isPlainAssignment(step, Kind::Name) ? step.optional(1) : nullptr;
    if (value && value->kind == Kind::Class && variableOf(&step[0])) {
      finish();
      const auto members = value->definition->members;
      trailed = {value->definition, {step[0].variable}, {members.begin(), members.end()}};
      for (const Member& member : members)
        if (member.isStatic)
          trailed.staticNames.insert(member.name);
    } else if (value && trailed.holders.contains(variableOf(value)) && variableOf(&step[0])) {
      trailed.holders.insert(step[0].variable);
    } else if (step.kind == Kind::Sequence && trailed.definition) {
      Nodes rest(step.operands.begin(), step.operands.end());
      std::erase_if(rest, takes);
      if (rest.empty())
        continue;
      edit(step).operands = module_.arena.copy(rest);
    } else if (item->kind == Kind::Discard || (list.kind == Kind::Sequence && item != list.operands.back())) {
      if (takes(&step))
        continue;
    } else {
      finish();
    }
    kept.push_back(item);
  }
  finish();
  if (kept.size() == list.operands.size())
    return;
  edit(list).operands = module_.arena.copy(kept);
  if (list.kind == Kind::Sequence)
    unwrapClassExpression(list);
}

/// Whether the step only defines a member, which the class now has.
bool Restorer::absorb(const Node& step, TrailedClass& trailed) {
  const auto isClass = [&](const Node* node) { return trailed.holders.contains(variableOf(node)); };
  const auto addStatic = [&](std::string_view name, Span span, const Node* value) {
    // To assign a member that the class has is to change it.
    if (name == "prototype" || !trailed.staticNames.insert(name).second)
      return false;
    trailed.members.push_back(fieldOf(name, span, value, true));
    hasChangedAssignments_ = true;
    return true;
  };
  if (isPlainAssignment(step, Kind::Member))
    return isClass(&step[0][0]) && addStatic(step[0].text, step[0].span, &step[1]);
  if (isPlainAssignment(step, Kind::Name) && isClass(&step[1]) && step[0].variable)
    trailed.holders.insert(step[0].variable);
  if (isPlainAssignment(step, Kind::Name))
    return isAssignedOnce(step[0].variable) && absorbPrivateDefinition(step[0], step[1], trailed);
  if (step.kind == Kind::Call && step[0].text.starts_with("__setFunctionName"))
    return isClass(step.optional(1));
  const HelperCall call = helperCallOf(step);
  if (call.helper == Helper::PublicField && isClass(call.object))
    return addStatic(call.key->text, call.key->span, call.value);
  const auto name = names_.find(variableOf(call.key));
  return call.helper == Helper::Add && isClass(call.object) && name != names_.end() &&
         (name->second.empty() || addStatic(name->second, call.key->span, call.value));
}

bool Restorer::absorbPrivateDefinition(const Node& name, const Node& value, TrailedClass& trailed) {
  const Variable& variable = *name.variable;
  const auto found = keys_.find(&variable);
  const bool isKey = found != keys_.end();
  const auto nameAs = [&](std::string_view stem) {
    return names_[&variable] = module_.arena.keep(privateNameOf(stem, trailed.definition->name));
  };
  if (isNewGlobal(value, "WeakMap") || isNewGlobal(value, "WeakSet")) {
    // No helper is given a field that is never used. Then only the constructor names it.
    const Function* constructor = trailed.definition->constructor;
    if (!isKey && !(variable.reads == 1 && constructor && constructor->span.contains(variable.lastRead)))
      return false;
    names_[&variable] = isNewGlobal(value, "WeakMap") ? nameAs(name.text) : "";
    return true;
  }
  if (isKey && value.kind == Kind::Object && value.operands.size() == 1 && value[0].text == "value") {
    trailed.members.push_back(fieldOf(nameAs(name.text), name.span, &value[0][0], true));
    return true;
  }
  const bool isUncalled =
      variable.reads == 0 && !names_.empty() && (name.text.starts_with('_') || contains(name.text, "_fn"));
  if (value.kind != Kind::Function || value.function->isArrow || !(isKey || isUncalled))
    return false;
  Function& method = edit(*value.function);
  std::string_view stem = name.text;
  const Key key = isKey ? found->second : Key();
  method.isGetter = key.mayBeAccessor && removeSuffix(stem, "_get");
  method.isSetter = key.mayBeAccessor && !method.isGetter && removeSuffix(stem, "_set");
  if (method.name.empty())
    removeSuffix(stem, "_fn");
  method.name = nameAs(stem);
  method.nameSpan = name.span;
  const bool isStatic =
      trailed.holders.contains(key.brand) || (key.brand && contains(key.brand->name, "_static"));
  trailed.members.push_back({method.name, name.span, &method, Visibility::Private, false, isStatic});
  edit(*trailed.definition).span.end = value.span.end;
  return true;
}

Member Restorer::fieldOf(std::string_view name, Span span, const Node* value, bool isStatic) {
  Function* initializer = nullptr;
  if (value) {
    Lowering::nameIfAnonymous(value, name, span);
    initializer = module_.arena.make<Function>(name, value->span, span);
    initializer->body = make(Kind::Return, value->span, {value});
  }
  return {name, span,    initializer, name.starts_with('#') ? Visibility::Private : Visibility::Public,
          true, isStatic};
}

/// A field's first value stays in the constructor, as an assignment, since it may depend on what comes before
/// it there.
void Restorer::restoreConstructor(TrailedClass& trailed) {
  const Function* constructor = trailed.definition->constructor;
  if (!constructor || (names_.empty() && !usesHelpers_))
    return;
  walk(constructor->body, [&](const Node& statement) {
    if (statement.kind != Kind::Discard || statement[0].kind != Kind::Call)
      return;
    const Node& step = statement[0];
    HelperCall call = helperCallOf(step);
    if (call.helper == Helper::None && step[0].kind == Kind::Member && isOneOf(step[0].text, {"set", "add"}))
      call = {Helper::Add, step.optional(1), &step[0][0], step.optional(2)};
    const auto found = names_.find(variableOf(call.key));
    const bool isPrivate = call.helper == Helper::Add && found != names_.end();
    if ((!isPrivate && call.helper != Helper::PublicField) || !call.object || call.object->kind != Kind::This)
      return;
    const std::string_view name = isPrivate ? found->second : call.key->text;
    const bool isFunction = call.value && call.value->kind == Kind::Function;
    const bool isVoid = !call.value || (call.value->kind == Kind::Unary && call.value->text == "void" &&
                                        (*call.value)[0].kind == Kind::Number);
    if (!name.empty())
      trailed.members.push_back(fieldOf(name, call.key->span, isFunction ? call.value : nullptr, false));
    if (name.empty() || isFunction || isVoid)
      edit(statement) = *make(Kind::Block, statement.span);
    else
      edit(step) = *make(Kind::Assign, step.span,
                         {make(Kind::Member, call.key->span, {call.object}, name), call.value});
  });
}

/// `(_a = class {}, _a)` is the class, unless its code calls it `_a`.
void Restorer::unwrapClassExpression(const Node& sequence) {
  if (sequence.operands.size() != 2 || !isPlainAssignment(sequence[0], Kind::Name) ||
      sequence[0][1].kind != Kind::Class || variableOf(&sequence[1]) != sequence[0][0].variable)
    return;
  const Variable* holder = sequence[0][0].variable;
  bool isNamed = false;
  walk(&sequence[0][1], [&](const Node& node) { isNamed |= variableOf(&node) == holder; });
  if (!isNamed && isAssignedOnce(holder))
    edit(sequence) = sequence[0][1];
}

/// `constructor() { super(...arguments); }` is `constructor(...all) { super(...all); }`.
void Restorer::forwardArguments(const Function& constructor) {
  if (!constructor.parameters.empty())
    return;
  const Node* first = constructor.body;
  while (first && (first->kind == Kind::Block || first->kind == Kind::Discard))
    first = first->optional(0);
  if (!first || first->kind != Kind::Call || (*first)[0].kind != Kind::Super || first->operands.size() != 2)
    return;
  const Node& spread = (*first)[1];
  if (spread.kind != Kind::Spread || spread[0].kind != Kind::Name || spread[0].text != "arguments")
    return;
  auto* all = module_.arena.make<Variable>(spread[0].text, &constructor, edit(constructor).slots++);
  all->reads = 1;
  all->lastRead = spread[0].span;
  edit(spread[0]).variable = all;
  edit(constructor).parameters = module_.arena.copy(Nodes{&spread});
}

} // namespace durable::ir
