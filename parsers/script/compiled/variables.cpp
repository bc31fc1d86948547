// The analysis takes a module's variable from its definition, and compilers give many their value later.
#include "parsers/script/compiled/restorer.h"
#include "parsers/script/lowering.h"

namespace durable::ir {
namespace {

/// The function of `(function (A) { ... })(A || ...)`, which fills an enum or a namespace. Null otherwise.
const Function* fillerOf(const Node& call) {
  if (call.kind != Kind::Call || call.operands.size() != 2 || call[0].kind != Kind::Function ||
      call[1].kind != Kind::Logical || call[1].text != "||" || call[1][0].kind != Kind::Name)
    return nullptr;
  const Function& function = *call[0].function;
  const bool fits = function.parameters.size() == 1 && function.parameters[0]->kind == Kind::Name &&
                    function.body->kind == Kind::Block && !function.isAsync;
  return fits ? &function : nullptr;
}

bool isEmptyObject(const Node& node) {
  return node.kind == Kind::Object && node.operands.empty();
}

} // namespace

/// `step` runs exactly once, when the module is loaded.
void Restorer::restoreVariables(const Node& step) {
  if (step.kind == Kind::Block || step.kind == Kind::Discard || step.kind == Kind::Sequence) {
    for (const Node* inner : step.operands)
      restoreVariables(*inner);
  } else if (isPlainAssignment(step, Kind::Name) && isAssignedOnce(step[0].variable)) {
    define(step[0], step[1]);
  } else if (step.kind == Kind::Declare && step.optional(1) && fillerOf(step[1])) {
    // esbuild: `var A = ((A) => { ...; return A; })(A || {})`
    const Node& argument = step[1][1];
    if (variableOf(&step[0]) == argument[0].variable && isEmptyObject(argument[1]))
      if (const Node* members = enumOf(step[1]))
        edit(step[1]) = *members;
  } else if (fillerOf(step) && isPlainAssignment(step[1][1], Kind::Name)) {
    // `var A; (function (A) { ... })(A || (A = {}))`
    const Node& start = step[1][1];
    if (start[0].variable != step[1][0].variable || !isAssignedOnce(start[0].variable) ||
        !isEmptyObject(start[1]))
      return;
    if (const Node* members = enumOf(step)) {
      edit(step) = *members;
    } else {
      Function& filler = edit(*step[0].function);
      const Span end{step[0].span.end, step[0].span.end};
      filler.body = make(Kind::Block, filler.body->span,
                         {filler.body, make(Kind::Return, end, {filler.parameters[0]})});
      edit(step).operands = module_.arena.copy(Nodes{&step[0], &start[1]});
    }
    define(start[0], step);
  }
}

void Restorer::define(const Node& name, const Node& value) {
  Lowering::nameIfAnonymous(&value, name.text, name.span);
  name.variable->definition = make(Kind::Declare, {name.span.begin, std::max(name.span.end, value.span.end)},
                                   {&name, &value}, "const");
  name.variable->reassigned = false;
}

/// The object that the call fills, if all that it does is `A[A.b = 1] = "b"` and `A.c = "c"`. Null otherwise.
const Node* Restorer::enumOf(const Node& call) {
  const Function& filler = *call[0].function;
  const Variable* object = filler.parameters[0]->variable;
  Nodes properties;
  for (const Node* statement : filler.body->operands) {
    if (statement->kind == Kind::Return && variableOf(statement->optional(0)) == object)
      break;
    if (statement->kind != Kind::Discard)
      return nullptr;
    const Node& step = (*statement)[0];
    const Node& entry = isPlainAssignment(step, Kind::Index) ? step[0][1] : step;
    if (!isPlainAssignment(entry, Kind::Member) || variableOf(&entry[0][0]) != object)
      return nullptr;
    bool needsFiller = false;
    walk(&entry[1],
         [&](const Node& part) { needsFiller |= variableOf(&part) && part.variable->owner == &filler; });
    if (needsFiller)
      return nullptr;
    properties.push_back(make(Kind::Property, entry.span, {&entry[1]}, entry[0].text));
  }
  hasChangedAssignments_ = true;
  return make(Kind::Object, call.span, properties);
}

} // namespace durable::ir
