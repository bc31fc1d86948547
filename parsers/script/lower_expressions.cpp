#include "parsers/script/lowering.h"
#include "parsers/text.h"

#include <llvm/ADT/StringRef.h>

namespace durable::ir {

const Node* Lowering::expression(const Syntax* syntax) {
  if (!syntax)
    return make(Kind::Error, {});
  const Span span = syntax->span;
  const auto field = [&](Field name) { return expression(syntax->child(name)); };
  const auto withoutType = [&](Precedence precedence) {
    return regrouped(expression(syntax->firstCode()), precedence, span,
                     [](const Node* operand, Span) { return operand; });
  };
  if (syntax->missing)
    return make(Kind::Error, span);
  switch (syntax->type) {
  case Type::identifier:
  case Type::shorthand_property_identifier: return reference(*syntax);
  case Type::this_: return make(Kind::This, span);
  case Type::super: return make(Kind::Super, span);
  case Type::null:
  case Type::undefined: return make(Kind::Nothing, span);
  case Type::true_:
  case Type::false_: {
    Node* node = make(Kind::Boolean, span);
    node->number = syntax->type == Type::true_ ? 1 : 0;
    return node;
  }
  case Type::number: return number(*syntax);
  case Type::string: return make(Kind::String, span, {}, keyOf(syntax));
  case Type::template_string: return templateString(*syntax);
  case Type::regex: return make(Kind::Opaque, span);
  case Type::parenthesized_expression: return parenthesized(*syntax);
  case Type::as_expression:
  case Type::satisfies_expression: return withoutType(Precedence::Comparison);
  case Type::non_null_expression:
  case Type::instantiation_expression: return withoutType(Precedence::Postfix);
  case Type::type_assertion:
  case Type::expression_statement: return expression(syntax->firstCode());
  case Type::member_expression:
  case Type::subscript_expression: return access(*syntax);
  case Type::call_expression: return call(*syntax);
  case Type::new_expression: {
    Nodes operands{field(Field::constructor)};
    if (const Syntax* arguments = syntax->child(Field::arguments))
      for (const Syntax& argument : *arguments)
        if (argument.isCode())
          operands.push_back(expression(&argument));
    return make(Kind::New, span, operands);
  }
  case Type::await_expression: {
    // The grammar reads `await a as T` as `await (a as T)`.
    const Syntax* operand = syntax->firstCode();
    while (operand && (operand->type == Type::as_expression || operand->type == Type::satisfies_expression))
      operand = operand->firstCode();
    return make(Kind::Await, {span.begin, operand ? operand->span.end : span.end}, {expression(operand)});
  }
  case Type::unary_expression:
    return make(Kind::Unary, span, {field(Field::argument)}, textOf(syntax->child(Field::operator_)));
  case Type::update_expression: {
    Node* one = make(Kind::Number, span);
    one->number = 1;
    return assignment(span, syntax->child(Field::argument), hasToken(*syntax, "++") ? "+" : "-", one);
  }
  case Type::binary_expression: return binary(*syntax);
  case Type::ternary_expression:
    return make(Kind::Conditional, span,
                {field(Field::condition), field(Field::consequence), field(Field::alternative)});
  case Type::assignment_expression:
    return assignment(span, syntax->child(Field::left), "", field(Field::right));
  case Type::augmented_assignment_expression: {
    const std::string_view operation = textOf(syntax->child(Field::operator_));
    return assignment(span, syntax->child(Field::left), operation.substr(0, operation.size() - 1),
                      field(Field::right));
  }
  case Type::sequence_expression:
  case Type::array: {
    Nodes elements;
    for (const Syntax& element : *syntax)
      if (element.isCode())
        elements.push_back(expression(&element));
    return make(syntax->type == Type::array ? Kind::Array : Kind::Sequence, span, elements);
  }
  case Type::object: return object(*syntax);
  case Type::spread_element: return make(Kind::Spread, span, {expression(syntax->firstCode())});
  case Type::arrow_function:
  case Type::function_expression:
  case Type::generator_function: return functionValue(*syntax);
  case Type::class_: return classValue(*syntax);
  case Type::error: return make(Kind::Error, span);
  default: return opaque(*syntax);
  }
}

/// Around a prefix operator the parentheses are kept, as a sequence of one.
const Node* Lowering::parenthesized(const Syntax& syntax) {
  Nodes inner;
  for (const Syntax& child : syntax)
    if (child.isCode())
      inner.push_back(expression(&child));
  if (inner.empty())
    return make(Kind::Error, syntax.span);
  const bool isPlain = inner.size() == 1 && inner[0]->kind != Kind::Await && inner[0]->kind != Kind::Unary;
  const Node* node = isPlain ? inner[0] : make(Kind::Sequence, syntax.span, inner);
  openingParentheses_[node] = syntax.span.begin;
  return node;
}

/// JSX, `yield` and the like: only the code inside matters.
const Node* Lowering::opaque(const Syntax& syntax) {
  Nodes operands;
  for (const Syntax& child : syntax)
    if (child.isCode() && (child.extent > 1 || child.type == Type::identifier))
      operands.push_back(expression(&child));
  return make(Kind::Opaque, syntax.span, operands);
}

Node* Lowering::reference(const Syntax& syntax) {
  Node* name = make(Kind::Name, syntax.span, {}, textOf(&syntax));
  scopes_.read(*name);
  return name;
}

const Node* Lowering::number(const Syntax& syntax) {
  std::string digits(textOf(&syntax));
  std::erase_if(digits, [](char c) { return c == '_' || c == 'n'; });
  Node* node = make(Kind::Number, syntax.span);
  uint64_t integer = 0;
  if (!llvm::StringRef(digits).getAsInteger(0, integer))
    node->number = static_cast<double>(integer);
  else if (llvm::StringRef(digits).getAsDouble(node->number))
    node->kind = Kind::Opaque;
  return node;
}

/// Strings are only compared and searched for words, so numeric escapes may stay as they are written.
std::string_view Lowering::unescaped(Span span) {
  const std::string_view raw = module_.file->text(span);
  if (raw.find('\\') == std::string_view::npos)
    return raw;
  std::string text;
  for (size_t at = 0; at < raw.size(); ++at) {
    if (raw[at] != '\\' || at + 1 == raw.size() || raw[at + 1] == 'u' || raw[at + 1] == 'x') {
      text += raw[at];
      continue;
    }
    const size_t control = std::string_view("nrt").find(raw[++at]);
    text += control == std::string_view::npos ? raw[at] : "\n\r\t"[control];
  }
  return module_.arena.keep(text);
}

std::string_view Lowering::keyOf(const Syntax* key) {
  if (key && key->type == Type::string && key->span.end - key->span.begin >= 2)
    return unescaped({key->span.begin + 1, key->span.end - 1});
  return textOf(key);
}

const Node* Lowering::templateString(const Syntax& syntax) {
  Nodes parts;
  uint32_t from = syntax.span.begin + 1;
  const auto literalUpTo = [&](uint32_t end) {
    const Span span{from, std::max(from, end)};
    parts.push_back(make(Kind::String, span, {}, unescaped(span)));
  };
  for (const Syntax& child : syntax) {
    if (child.type != Type::template_substitution)
      continue;
    literalUpTo(child.span.begin);
    parts.push_back(expression(child.firstCode()));
    from = child.span.end;
  }
  literalUpTo(syntax.span.end - 1);
  return make(Kind::Template, syntax.span, parts);
}

const Node* Lowering::access(const Syntax& syntax) {
  const Syntax* object = syntax.child(Field::object);
  const Syntax* index = syntax.child(Field::index);
  // The grammar reads `a as keyof B.C.D` as `(a as keyof B.C).D`.
  for (const Syntax* head = object; head; head = head->child(Field::object))
    if (head->type == Type::as_expression || head->type == Type::satisfies_expression)
      return expression(head);
  const bool isMember = syntax.type == Type::member_expression;
  if (!isMember && textOf(object) == "await") {
    const auto open = static_cast<uint32_t>(module_.file->text().find('[', syntax.span.begin));
    return make(Kind::Await, syntax.span, {make(Kind::Array, {open, syntax.span.end}, {expression(index)})});
  }
  return regrouped(expression(object), Precedence::Postfix, syntax.span, [&](const Node* lowered, Span span) {
    if (isMember)
      return make(Kind::Member, span, {lowered}, textOf(syntax.child(Field::property)));
    const Node* key = expression(index);
    return key->kind == Kind::String ? make(Kind::Member, span, {lowered}, key->text)
                                     : make(Kind::Index, span, {lowered, key});
  });
}

const Node* Lowering::call(const Syntax& syntax) {
  const Syntax* callee = syntax.child(Field::function);
  const Syntax* arguments = syntax.child(Field::arguments);
  if (callee && callee->type == Type::import)
    return make(Kind::Import, syntax.span, {expression(arguments ? arguments->firstCode() : nullptr)});
  // The grammar takes the keyword in `await (a).b()` for a name, as it does in `await [a].b()`.
  if (arguments && arguments->type == Type::arguments && textOf(callee) == "await")
    return make(Kind::Await, syntax.span, {parenthesized(*arguments)});
  return regrouped(expression(callee), Precedence::Postfix, syntax.span,
                   [&](const Node* lowered, Span span) { return callOf(lowered, arguments, span); });
}

const Node* Lowering::callOf(const Node* callee, const Syntax* arguments, Span span) {
  if (arguments && arguments->type == Type::template_string)
    return make(Kind::TaggedTemplate, span, {callee, templateString(*arguments)});
  Nodes operands{callee};
  if (arguments)
    for (const Syntax& argument : *arguments)
      if (argument.isCode())
        operands.push_back(expression(&argument));
  return make(Kind::Call, span, operands);
}

const Node* Lowering::binary(const Syntax& syntax) {
  const std::string_view operation = textOf(syntax.child(Field::operator_));
  const Node* left = expression(syntax.child(Field::left));
  const Node* right = expression(syntax.child(Field::right));
  const Kind kind = isOneOf(operation, {"&&", "||", "??"}) ? Kind::Logical : Kind::Binary;
  return regrouped(left, precedenceOf(operation), syntax.span, [&](const Node* first, Span span) {
    return make(kind, span, {first, right}, operation);
  });
}

const Node* Lowering::assignment(Span span, const Syntax* target, std::string_view operation,
                                 const Node* value) {
  const Node* lowered = pattern(target, Binding::Assign);
  if (lowered->kind == Kind::Member) {
    nameIfAnonymous(value, lowered->text, lowered->span);
    if ((*lowered)[0].kind != Kind::This)
      module_.assignedProperties.insert(lowered->text);
  }
  const Node* node = make(Kind::Assign, span, {lowered, value}, operation);
  if (!scopes_.function())
    exportCommonJs(*node);
  return node;
}

const Node* Lowering::property(const Syntax& syntax, const Syntax* key, const Node* value) {
  if (key && key->type == Type::computed_property_name)
    return make(Kind::Property, syntax.span, {value, expression(key->firstCode())});
  if (key)
    nameIfAnonymous(value, keyOf(key), key->span);
  return make(Kind::Property, syntax.span, {value}, keyOf(key));
}

const Node* Lowering::object(const Syntax& syntax) {
  Nodes properties;
  for (const Syntax& child : syntax) {
    if (child.type == Type::pair)
      properties.push_back(property(child, child.child(Field::key), expression(child.child(Field::value))));
    else if (child.type == Type::method_definition)
      properties.push_back(property(child, child.child(Field::name), functionValue(child)));
    else if (child.type == Type::shorthand_property_identifier)
      properties.push_back(property(child, &child, reference(child)));
    else if (child.type == Type::spread_element)
      properties.push_back(expression(&child));
    else if (child.isCode())
      properties.push_back(make(Kind::Spread, child.span, {expression(&child)}));
  }
  return make(Kind::Object, syntax.span, properties);
}

const Node* Lowering::pattern(const Syntax* syntax, Binding binding) {
  if (!syntax)
    return make(Kind::Error, {});
  const Span span = syntax->span;
  switch (syntax->type) {
  case Type::identifier:
  case Type::shorthand_property_identifier_pattern: {
    Node* name = make(Kind::Name, span, {}, textOf(syntax));
    if (binding == Binding::Assign)
      scopes_.write(*name);
    else
      name->variable = &scopes_.declare(name->text, binding == Binding::WholeFunction);
    return name;
  }
  case Type::required_parameter:
  case Type::optional_parameter: {
    const Node* target = pattern(syntax->child(Field::pattern), binding);
    const Syntax* value = syntax->child(Field::value);
    return value ? make(Kind::Default, span, {target, expression(value)}) : target;
  }
  case Type::assignment_pattern:
  case Type::object_assignment_pattern:
    return make(Kind::Default, span,
                {pattern(syntax->child(Field::left), binding), expression(syntax->child(Field::right))});
  case Type::rest_pattern: return make(Kind::Spread, span, {pattern(syntax->firstCode(), binding)});
  case Type::array_pattern: {
    Nodes elements;
    for (const Syntax& element : *syntax)
      if (element.isCode())
        elements.push_back(pattern(&element, binding));
    return make(Kind::ArrayPattern, span, elements);
  }
  case Type::object_pattern: {
    Nodes properties;
    for (const Syntax& child : *syntax) {
      if (child.type == Type::pair_pattern)
        properties.push_back(
            property(child, child.child(Field::key), pattern(child.child(Field::value), binding)));
      else if (child.type == Type::object_assignment_pattern)
        properties.push_back(property(child, child.child(Field::left), pattern(&child, binding)));
      else if (child.type == Type::shorthand_property_identifier_pattern)
        properties.push_back(property(child, &child, pattern(&child, binding)));
      else if (child.type == Type::rest_pattern)
        properties.push_back(pattern(&child, binding));
    }
    return make(Kind::ObjectPattern, span, properties);
  }
  default: return expression(syntax);
  }
}

} // namespace durable::ir
