#include "parsers/script/lowering.h"
#include "parsers/text.h"

namespace durable::ir {

const Node* Lowering::statement(const Syntax* syntax) {
  if (!syntax || !syntax->isCode())
    return nullptr;
  const Span span = syntax->span;
  const auto test = [&] { return expression(syntax->child(Field::condition)); };
  const auto label = [&] { return textOf(syntax->child(Field::label)); };
  switch (syntax->type) {
  case Type::statement_block: {
    const Scopes::Open scope(scopes_);
    return statements(*syntax);
  }
  case Type::expression_statement: {
    const Syntax* inner = syntax->firstCode();
    if (inner && inner->type == Type::internal_module)
      return statement(inner);
    return make(syntax->child(Type::error) ? Kind::Error : Kind::Discard, span, {expression(inner)});
  }
  case Type::lexical_declaration:
  case Type::variable_declaration:
  case Type::using_declaration: return variables(*syntax);
  case Type::function_declaration:
  case Type::generator_function_declaration:
    return declared(syntax->child(Field::name), functionValue(*syntax), span);
  case Type::class_declaration:
  case Type::abstract_class_declaration:
    return declared(syntax->child(Field::name), classValue(*syntax), span);
  case Type::enum_declaration: return declared(syntax->child(Field::name), enumeration(*syntax), span);
  case Type::internal_module: return namespaceStatement(*syntax);
  case Type::import_statement: importStatement(*syntax); return nullptr;
  case Type::export_statement: return exportStatement(*syntax);
  case Type::return_statement: {
    const Syntax* value = syntax->firstCode();
    return make(Kind::Return, span, {value ? expression(value) : nullptr});
  }
  case Type::throw_statement: return make(Kind::Throw, span, {expression(syntax->firstCode())});
  case Type::if_statement: {
    const Syntax* otherwise = syntax->child(Field::alternative);
    return make(Kind::If, span,
                {test(), statement(syntax->child(Field::consequence)),
                 otherwise ? statement(otherwise->firstCode()) : nullptr});
  }
  case Type::while_statement:
  case Type::do_statement:
    return make(Kind::While, span, {test(), statement(syntax->child(Field::body)), nullptr},
                syntax->type == Type::do_statement ? "do" : "");
  case Type::for_statement: return forLoop(*syntax);
  case Type::for_in_statement: return forEachLoop(*syntax);
  case Type::switch_statement: return switchStatement(*syntax);
  case Type::try_statement: return tryStatement(*syntax);
  case Type::labeled_statement:
    return make(Kind::Labeled, span, {statement(syntax->child(Field::body))}, label());
  case Type::break_statement: return make(Kind::Break, span, {}, label());
  case Type::continue_statement: return make(Kind::Continue, span, {}, label());
  case Type::error: {
    // Recovery often wraps whole, healthy declarations in the error.
    Nodes salvaged{make(Kind::Error, span)};
    for (const Syntax& child : *syntax)
      if (!scopes_.function() && child.extent > 1 && child.type != Type::error)
        if (const Node* lowered = statement(&child))
          salvaged.push_back(lowered);
    return make(Kind::Block, span, salvaged);
  }
  default: return nullptr;
  }
}

const Node* Lowering::statements(const Syntax& parent) {
  Nodes lowered;
  for (const Syntax& child : parent) {
    if (child.missing && child.type == Type::token)
      lowered.push_back(make(Kind::Error, child.span));
    else if (child.field != Field::value)
      if (const Node* node = statement(&child))
        lowered.push_back(node);
  }
  return make(Kind::Block, parent.span, lowered);
}

const Node* Lowering::variables(const Syntax& syntax) {
  const Binding binding = syntax.type == Type::variable_declaration ? Binding::WholeFunction : Binding::Block;
  const std::string_view written = syntax.extent > 1 ? textOf(&*syntax.begin()) : "";
  const std::string_view keyword = written == "await"                          ? "using"
                                   : isOneOf(written, {"let", "var", "using"}) ? written
                                                                               : "const";
  Nodes declarations;
  for (const Syntax& declarator : syntax) {
    if (declarator.type == Type::error || declarator.child(Type::error))
      declarations.push_back(make(Kind::Error, declarator.span));
    if (declarator.type != Type::variable_declarator)
      continue;
    const Node* target = pattern(declarator.child(Field::name), binding);
    const Syntax* initial = declarator.child(Field::value);
    const Node* value = initial ? expression(initial) : nullptr;
    const Node* declaration = make(Kind::Declare, syntax.span, {target, value}, keyword);
    if (target->kind == Kind::Name)
      nameIfAnonymous(value, target->text, target->span);
    // The names that a pattern reads are resolved later, so only the declared ones have a variable yet.
    walk(target, [&](const Node& part) {
      if (part.kind == Kind::Name && part.variable && !part.variable->definition &&
          part.variable->owner == scopes_.function())
        part.variable->definition = declaration;
    });
    declarations.push_back(declaration);
  }
  return declarations.size() == 1 ? declarations[0] : make(Kind::Block, syntax.span, declarations);
}

/// A function, class or enum declaration, or the value of `export default` if there is no name.
const Node* Lowering::declared(const Syntax* name, const Node* value, Span span) {
  Node* target = make(Kind::Name, name ? name->span : span, {}, name ? textOf(name) : "default");
  target->variable = &scopes_.declare(target->text);
  const Node* declaration =
      make(Kind::Declare, span, {target, value}, value->kind == Kind::Function ? "function" : "const");
  target->variable->definition = declaration;
  return declaration;
}

/// A namespace is a function that is called at once, and returns its exports.
const Node* Lowering::namespaceStatement(const Syntax& syntax) {
  const Syntax* name = syntax.child(Field::name);
  Function* body = newFunction(syntax, name);
  const OpenNamespace outer = std::exchange(namespace_, {body});
  defineFunction(*body, syntax);
  const Nodes exports = std::exchange(namespace_, outer).exports;
  Node* function = make(Kind::Function, syntax.span);
  function->function = body;
  // One that adds to a class or a function leaves that name as it is.
  if (exports.empty() || !name || scopes_.declares(textOf(name)))
    return make(Kind::Discard, syntax.span, {function});
  body->body =
      make(Kind::Block, syntax.span,
           {body->body, make(Kind::Return, syntax.span, {make(Kind::Object, syntax.span, exports)})});
  return declared(name, make(Kind::Call, syntax.span, {function}), syntax.span);
}

const Node* Lowering::enumeration(const Syntax& syntax) {
  Nodes properties;
  double next = 0;
  if (const Syntax* body = syntax.child(Field::body))
    for (const Syntax& entry : *body) {
      if (entry.type == Type::enum_assignment) {
        const Node* value = expression(entry.child(Field::value));
        next = value->kind == Kind::Number ? value->number + 1 : next;
        properties.push_back(property(entry, entry.child(Field::name), value));
      } else if (entry.isCode()) {
        Node* value = make(Kind::Number, entry.span);
        value->number = next++;
        properties.push_back(property(entry, &entry, value));
      }
    }
  return make(Kind::Object, syntax.span, properties);
}

const Node* Lowering::forLoop(const Syntax& syntax) {
  const Scopes::Open scope(scopes_);
  const auto clause = [&](Field field) -> const Node* {
    const Syntax* part = syntax.child(field);
    return part && part->isCode() && part->type != Type::empty_statement ? expression(part) : nullptr;
  };
  const Syntax* first = syntax.child(Field::initializer);
  const bool declares =
      first && (first->type == Type::lexical_declaration || first->type == Type::variable_declaration);
  const Node* start = declares ? variables(*first) : clause(Field::initializer);
  if (start && !declares)
    start = make(Kind::Discard, start->span, {start});
  const Node* loop =
      make(Kind::While, syntax.span,
           {clause(Field::condition), statement(syntax.child(Field::body)), clause(Field::increment)});
  return start ? make(Kind::Block, syntax.span, {start, loop}) : loop;
}

const Node* Lowering::forEachLoop(const Syntax& syntax) {
  const Node* collection = expression(syntax.child(Field::right));
  const Scopes::Open scope(scopes_);
  const std::string_view keyword = textOf(syntax.child(Field::kind));
  const Binding declaring = keyword == "var" ? Binding::WholeFunction : Binding::Block;
  const Node* target = pattern(syntax.child(Field::left), keyword.empty() ? Binding::Assign : declaring);
  // An `await` in the place of the keyword belongs to `await using`.
  bool isAwaited = false;
  for (const Syntax& part : syntax)
    isAwaited |= part.field == Field::none && textOf(&part) == "await";
  return make(Kind::ForEach, syntax.span, {target, collection, statement(syntax.child(Field::body))},
              isAwaited ? "await" : textOf(syntax.child(Field::operator_)));
}

const Node* Lowering::switchStatement(const Syntax& syntax) {
  Nodes operands{expression(syntax.child(Field::value))};
  const Scopes::Open scope(scopes_);
  if (const Syntax* body = syntax.child(Field::body))
    for (const Syntax& option : *body) {
      if (!option.isCode())
        continue;
      const Syntax* value = option.child(Field::value);
      operands.push_back(make(Kind::Case, option.span,
                              {value ? expression(value) : nullptr,
                               option.type == Type::error ? statement(&option) : statements(option)}));
    }
  return make(Kind::Switch, syntax.span, operands);
}

const Node* Lowering::tryStatement(const Syntax& syntax) {
  const Node* body = statement(syntax.child(Field::body));
  const Node* parameter = nullptr;
  const Node* handler = nullptr;
  if (const Syntax* clause = syntax.child(Field::handler)) {
    const Scopes::Open scope(scopes_);
    if (const Syntax* caught = clause->child(Field::parameter))
      parameter = pattern(caught, Binding::Block);
    handler = statement(clause->child(Field::body));
  }
  const Syntax* finalizer = syntax.child(Field::finalizer);
  return make(Kind::Try, syntax.span,
              {body, parameter, handler, finalizer ? statement(finalizer->child(Field::body)) : nullptr});
}

} // namespace durable::ir
