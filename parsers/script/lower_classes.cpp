#include "parsers/script/lowering.h"

#include <utility>

namespace durable::ir {

Function* Lowering::newFunction(const Syntax& syntax, const Syntax* name) {
  auto* function = module_.arena.make<Function>(keyOf(name), syntax.span, name ? name->span : syntax.span,
                                                scopes_.function());
  // Calling an async generator makes no promise.
  function->isAsync = hasToken(syntax, "async") && !hasToken(syntax, "*");
  function->isArrow = syntax.type == Type::arrow_function;
  function->isGetter = hasToken(syntax, "get");
  function->isSetter = hasToken(syntax, "set");
  module_.functions.push_back(function);
  return function;
}

void Lowering::defineFunction(Function& function, const Syntax& syntax) {
  const Scopes::Open scope(scopes_, &function);
  Nodes parameters;
  if (const Syntax* lone = syntax.child(Field::parameter))
    parameters.push_back(pattern(lone, Binding::Block));
  const Syntax* list = syntax.child(Field::parameters);
  if (list)
    for (const Syntax& parameter : *list)
      if (parameter.isCode() && parameter.type != Type::decorator)
        if (const Node* lowered = pattern(&parameter, Binding::Block); lowered->kind != Kind::This)
          parameters.push_back(lowered);
  function.parameters = module_.arena.copy(parameters);

  const Syntax* body = syntax.child(Field::body);
  if (body && body->type == Type::statement_block)
    function.body = statements(*body);
  else
    function.body = make(Kind::Return, body ? body->span : syntax.span, {expression(body)});
  if (list && class_ && class_->definition->constructor == &function)
    addConstructorPrologue(*list, function);
}

const Node* Lowering::functionValue(const Syntax& syntax) {
  const Syntax* name = syntax.child(Field::name);
  Node* value = make(Kind::Function, syntax.span);
  Function* function = newFunction(syntax, name);
  value->function = function;
  if (name && (syntax.type == Type::function_expression || syntax.type == Type::generator_function)) {
    // Such a function can call itself by a name that nothing else sees.
    const Scopes::Open scope(scopes_);
    declared(name, value, syntax.span);
    defineFunction(*function, syntax);
  } else {
    defineFunction(*function, syntax);
  }
  return value;
}

/// `constructor(private x)` also does `this.x = x`. Fields are initialised at `super()`, so a class with
/// no base is given an empty one.
void Lowering::addConstructorPrologue(const Syntax& parameters, Function& constructor) {
  Nodes body;
  for (const Syntax& parameter : parameters) {
    const Syntax* name = parameter.child(Field::pattern);
    if (!name || (!parameter.child(Type::accessibility_modifier) && !hasToken(parameter, "readonly")))
      continue;
    const Node* field = make(Kind::Member, name->span, {make(Kind::This, name->span)}, textOf(name));
    const Node* value = reference(*name);
    body.push_back(make(Kind::Discard, name->span, {make(Kind::Assign, name->span, {field, value})}));
  }
  if (!class_->definition->base) {
    const Span start{constructor.span.begin, constructor.span.begin};
    body.push_back(make(Kind::Discard, start, {make(Kind::Call, start, {make(Kind::Super, start)})}));
  }
  body.push_back(constructor.body);
  constructor.body = make(Kind::Block, constructor.body->span, body);
}

const Node* Lowering::classValue(const Syntax& syntax) {
  const Syntax* name = syntax.child(Field::name);
  auto* definition = module_.arena.make<Class>(textOf(name), syntax.span, name ? name->span : syntax.span);
  if (const Syntax* heritage = syntax.child(Type::class_heritage)) {
    const Syntax* clause = heritage->child(Type::extends_clause);
    if (const Syntax* base = clause ? clause->firstCode() : heritage->firstCode())
      definition->base = expression(base);
  }
  definition->isAbstract = syntax.type == Type::abstract_class_declaration;
  definition->isDecorated = syntax.child(Type::decorator) || std::exchange(exportIsDecorated_, false);
  OpenClass open{definition};
  OpenClass* outer = std::exchange(class_, &open);
  bool isDecorated = false;
  if (const Syntax* body = syntax.child(Field::body))
    for (const Syntax& member : *body) {
      definition->damaged |= member.type == Type::error || member.missing || member.child(Type::error);
      if (member.type == Type::class_static_block)
        staticBlock(member);
      else
        classMember(member, isDecorated || member.child(Type::decorator));
      isDecorated = member.type == Type::decorator;
    }
  class_ = outer;
  definition->members = module_.arena.copy(open.members);
  module_.classes.push_back(definition);
  Node* value = make(Kind::Class, syntax.span);
  value->definition = definition;
  return value;
}

void Lowering::classMember(const Syntax& syntax, bool isDecorated) {
  const bool isField = syntax.type == Type::field_definition || syntax.type == Type::public_field_definition;
  const Syntax* name = syntax.child(syntax.type == Type::field_definition ? Field::property : Field::name);
  if (!name || (!isField && syntax.type != Type::method_definition))
    return;
  Member member{keyOf(name), name->span};
  member.isField = isField;
  member.isStatic = hasToken(syntax, "static");
  member.isDecorated = isDecorated;
  const std::string_view access = textOf(syntax.child(Type::accessibility_modifier));
  if (access == "private" || member.name.starts_with('#'))
    member.visibility = Visibility::Private;
  else if (access == "protected")
    member.visibility = Visibility::Protected;

  const Syntax* initial = syntax.child(Field::value);
  if (!isField || initial) {
    Function* function = newFunction(syntax, name);
    member.function = function;
    if (isField) {
      const Scopes::Open scope(scopes_, function);
      const Node* value = expression(initial);
      nameIfAnonymous(value, member.name, name->span);
      function->body = make(Kind::Return, initial->span, {value});
    } else if (member.name == "constructor") {
      class_->definition->constructor = function;
      defineFunction(*function, syntax);
      return;
    } else {
      defineFunction(*function, syntax);
    }
  }
  class_->members.push_back(member);
}

/// Kept as a static method that no name reaches, so that the variables which it uses count as used.
void Lowering::staticBlock(const Syntax& syntax) {
  Function* function = newFunction(syntax, nullptr);
  defineFunction(*function, syntax);
  class_->members.push_back({"static {}", syntax.span, function, Visibility::Private, false, true});
}

void Lowering::nameIfAnonymous(const Node* value, std::string_view name, Span span) {
  const auto rename = [&](const auto* made) {
    // Lowering made it, and the module is not yet published.
    auto* named = const_cast<std::remove_cvref_t<decltype(*made)>*>(made);
    if (named->name.empty()) {
      named->name = name;
      named->nameSpan = span;
    }
  };
  if (value && value->kind == Kind::Function)
    rename(value->function);
  if (value && value->kind == Kind::Class)
    rename(value->definition);
}

} // namespace durable::ir
