#include "parsers/strict/parser.h"

namespace durable::syntax {

void StrictParser::function(Type named, Type anonymous) {
  const Mark start = mark();
  keep("async");
  expect("function");
  keep("*");
  const bool hasName = token().isName();
  if (hasName) {
    name();
    label(Field::name);
  }
  signatureAndBody(start, hasName ? named : anonymous);
}

/// Leaves a lone parameter with no `async` before it to the caller.
bool StrictParser::tryArrowFunction(Place place) {
  if (!is("(") && !is("async") && !(hasTypes_ && is("<")))
    return false;
  const Mark start = mark();
  bool hasBody = false;
  const bool isArrow = attempt([&] {
    if (keep("async") && token().isName()) {
      name();
      label(Field::parameter);
      return is("=>");
    }
    skipTypeParameters();
    parameters();
    const bool hasReturnType = is(":");
    skipAnnotation();
    if (!is("=>") || !hasReturnType || place != Place::BeforeColon)
      return is("=>");
    // In `a ? (b) : c => d` the colon is the conditional's, unless another follows.
    arrowBody(start, place);
    hasBody = true;
    return is(":");
  });
  if (isArrow && !hasBody)
    arrowBody(start, place);
  return isArrow;
}

void StrictParser::arrowBody(Mark start, Place place) {
  advance();
  is("{") ? block() : assignment(place);
  label(Field::body);
  finish(start, Type::arrow_function);
}

/// With no body it is an overload or an abstract method.
void StrictParser::signatureAndBody(Mark start, Type type) {
  skipTypeParameters();
  parameters();
  skipAnnotation();
  if (hasTypes_ && !scanner_.hasFailed() && !is("{") && type != Type::function_expression) {
    // In the half-typed `f(): { ... }` the body was taken for the type.
    if (text_[scanner_.previousEnd() - 1] == '}' && !is(";"))
      fail();
    endStatement();
    return erase(start);
  }
  block();
  label(Field::body);
  finish(start, type);
}

void StrictParser::parameters() {
  const Mark start = mark();
  expect("(");
  listUpTo(")", [&] { parameter(); });
  finish(start, Type::other);
  label(Field::parameters);
}

void StrictParser::parameter() {
  const Mark start = mark();
  skipDecorators();
  while (hasTypes_ &&
         (is("private") || is("protected") || is("public") || is("readonly") || is("override")) &&
         isModifier())
    leaf(token().text.starts_with('p') ? Type::accessibility_modifier : Type::token);
  is("this") ? leaf(Type::this_) : pattern(Targets::Declared);
  label(Field::pattern);
  if (hasTypes_)
    accept("?");
  skipAnnotation();
  if (accept("=")) {
    assignment();
    label(Field::value);
  }
  finish(start, Type::required_parameter);
}

void StrictParser::pattern(Targets targets) {
  const Nested nested(*this);
  const Mark start = mark();
  if (accept("...")) {
    pattern(targets);
    finish(start, Type::rest_pattern);
  } else if (accept("{")) {
    listUpTo("}", [&] { is("...") ? pattern(targets) : propertyPattern(targets); });
    finish(start, Type::object_pattern);
  } else if (accept("[")) {
    listUpTo("]", [&] {
      if (const Mark item = mark(); !is(",")) {
        pattern(targets);
        defaultValue(item, Type::assignment_pattern);
      }
    });
    finish(start, Type::array_pattern);
  } else {
    targets == Targets::Declared ? name() : accessChain();
  }
}

void StrictParser::defaultValue(Mark start, Type type) {
  if (!accept("="))
    return;
  label(Field::left);
  assignment();
  label(Field::right);
  finish(start, type);
}

void StrictParser::propertyPattern(Targets targets) {
  const Mark start = mark();
  if (token().isName() && scanner_.peek().text != ":") {
    name(Type::shorthand_property_identifier_pattern);
    return defaultValue(start, Type::object_assignment_pattern);
  }
  propertyName();
  label(Field::key);
  expect(":");
  const Mark target = mark();
  pattern(targets);
  defaultValue(target, Type::assignment_pattern);
  label(Field::value);
  finish(start, Type::pair_pattern);
}

void StrictParser::propertyName() {
  const Mark start = mark();
  if (accept("[")) {
    assignment();
    expect("]");
    return finish(start, Type::computed_property_name);
  }
  const Token::Kind kind = token().kind;
  if (kind != Token::Kind::Name && kind != Token::Kind::String && kind != Token::Kind::Number)
    fail();
  leaf(kind == Token::Kind::String ? Type::string : Type::other);
}

} // namespace durable::syntax
