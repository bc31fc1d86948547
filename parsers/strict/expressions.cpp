#include "parsers/strict/parser.h"

#include <llvm/ADT/StringSwitch.h>

namespace durable::syntax {
namespace {

constexpr int comparisonStrength = 8;
constexpr int exponentStrength = 12;

/// How tightly a binary operator binds. Zero for any other token.
int strengthOf(std::string_view text) {
  return llvm::StringSwitch<int>(text)
      .Case("??", 1)
      .Case("||", 2)
      .Case("&&", 3)
      .Case("|", 4)
      .Case("^", 5)
      .Case("&", 6)
      .Cases("==", "!=", "===", "!==", 7)
      .Cases("<", "<=", ">", ">=", "in", "instanceof", "as", "satisfies", comparisonStrength)
      .Cases("<<", ">>", ">>>", 9)
      .Cases("+", "-", 10)
      .Cases("*", "/", "%", 11)
      .Case("**", exponentStrength)
      .Default(0);
}

} // namespace

void StrictParser::expression(Place place) {
  const Mark start = mark();
  assignment(place);
  if (!is(","))
    return;
  while (accept(","))
    assignment(place);
  finish(start, Type::sequence_expression);
}

void StrictParser::assignment(Place place) {
  const Nested nested(*this);
  const Mark start = mark();
  if (accept("yield")) {
    const bool standsAlone =
        token().startsLine || is(")") || is("]") || is("}") || is(",") || is(";") || is(":");
    if (accept("*") || !standsAlone)
      assignment(place);
    return finish(start, Type::other);
  }
  if (tryArrowFunction(place))
    return;
  const Checkpoint before = save();
  binary(1, place);
  if (scanner_.hasFailed())
    return;
  const Type left = nodes_.back().type;
  if (is("=>") && left == Type::identifier) {
    label(Field::parameter);
    arrowBody(start, place);
  } else if (accept("?")) {
    label(Field::condition);
    assignment(Place::BeforeColon);
    label(Field::consequence);
    expect(":");
    assignment(place);
    label(Field::alternative);
    finish(start, Type::ternary_expression);
  } else if (token().kind == Token::Kind::Punctuator && token().text.ends_with('=')) {
    const bool isPlain = is("=");
    if (left == Type::array || left == Type::object) {
      restore(before);
      pattern(Targets::Assigned);
    }
    label(Field::left);
    leaf(Type::token);
    label(Field::operator_);
    assignment(place);
    label(Field::right);
    finish(start, isPlain ? Type::assignment_expression : Type::augmented_assignment_expression);
  }
}

void StrictParser::binary(int weakest, Place place) {
  const Mark start = mark();
  unary();
  while (true) {
    if (is(">"))
      scanner_.widenAngle();
    const int strength = strengthOf(token().text);
    const bool isCast = is("as") || is("satisfies");
    if (strength < weakest || (place == Place::BeforeIn && is("in")) ||
        (isCast && (!hasTypes_ || token().startsLine)))
      return;
    if (isCast) {
      advance();
      skipType();
      finish(start, Type::as_expression);
      continue;
    }
    const Nested nested(*this);
    label(Field::left);
    leaf(Type::token);
    label(Field::operator_);
    binary(strength == exponentStrength ? strength : strength + 1, place);
    label(Field::right);
    finish(start, Type::binary_expression);
  }
}

void StrictParser::unary() {
  const Mark start = mark();
  const auto operand = [&](Type type) {
    const Nested nested(*this);
    unary();
    label(Field::argument);
    finish(start, type);
  };
  if (accept("await"))
    return operand(Type::await_expression);
  if (keep("++") || keep("--"))
    return operand(Type::update_expression);
  if (keep("!") || keep("-") || keep("+") || keep("~") || keep("typeof") || keep("void") || keep("delete")) {
    label(Field::operator_);
    return operand(Type::unary_expression);
  }
  if (is("<") && !hasJsx_) {
    skipTypeArguments();
    return operand(Type::type_assertion);
  }
  accessChain();
  if ((is("++") || is("--")) && !token().startsLine) {
    label(Field::argument);
    leaf(Type::token);
    finish(start, Type::update_expression);
  }
}

/// A primary expression with its members and calls. The first parentheses after `new` are not a call.
void StrictParser::accessChain(bool takesCalls) {
  const Mark start = mark();
  primary();
  while (true) {
    const bool isOptional = accept("?.");
    if (is("`") || (is("(") && takesCalls)) {
      label(Field::function);
      is("`") ? templateString() : arguments();
      label(Field::arguments);
      finish(start, Type::call_expression);
    } else if (accept(".") || (isOptional && token().isName())) {
      label(Field::object);
      if (!token().isName())
        fail();
      leaf(Type::other);
      label(Field::property);
      finish(start, Type::member_expression);
    } else if (accept("[")) {
      label(Field::object);
      expression();
      label(Field::index);
      expect("]");
      finish(start, Type::subscript_expression);
    } else if (hasTypes_ && is("!") && !token().startsLine) {
      advance();
    } else if (!hasTypes_ || !is("<") || !trySkipCallTypeArguments()) {
      return isOptional ? fail() : void();
    }
  }
}

void StrictParser::primary() {
  const Nested nested(*this);
  const Mark start = mark();
  if (token().isName()) {
    namedPrimary();
  } else if (token().kind == Token::Kind::String) {
    leaf(Type::string);
  } else if (token().kind == Token::Kind::Number) {
    leaf(Type::number);
  } else if (is("(")) {
    parenthesized(Field::none);
  } else if (accept("{")) {
    listUpTo("}", [&] { objectMember(); });
    finish(start, Type::object);
  } else if (accept("[")) {
    listUpTo("]", [&] {
      if (!is(","))
        element();
    });
    finish(start, Type::array);
  } else if (is("`")) {
    templateString();
  } else if (is("/") || is("/=")) {
    scanner_.skipRegex();
    finish(start, Type::regex);
  } else if (is("<") && hasJsx_) {
    jsxElement();
  } else {
    fail();
  }
}

void StrictParser::namedPrimary() {
  const Mark start = mark();
  const Type literal = llvm::StringSwitch<Type>(token().text)
                           .Case("this", Type::this_)
                           .Case("super", Type::super)
                           .Case("null", Type::null)
                           .Case("undefined", Type::undefined)
                           .Case("true", Type::true_)
                           .Case("false", Type::false_)
                           .Case("import", Type::import)
                           .Default(Type::identifier);
  if ((is("new") || is("import")) && scanner_.peek().text == ".") {
    advance();
    advance();
    skipName();
    finish(start, Type::other);
  } else if (literal != Type::identifier) {
    leaf(literal);
  } else if (accept("new")) {
    accessChain(false);
    label(Field::constructor);
    if (is("(")) {
      arguments();
      label(Field::arguments);
    }
    finish(start, Type::new_expression);
  } else if (is("function") || (is("async") && isFollowedByName())) {
    function(Type::function_expression, Type::function_expression);
  } else if (is("class")) {
    classDefinition(start, Type::class_);
  } else {
    name(token().text.starts_with('#') ? Type::other : Type::identifier);
  }
}

void StrictParser::arguments() {
  const Mark start = mark();
  advance();
  listUpTo(")", [&] { element(); });
  finish(start, Type::arguments);
}

void StrictParser::element() {
  const Mark start = mark();
  const bool spreads = accept("...");
  assignment();
  if (spreads)
    finish(start, Type::spread_element);
}

void StrictParser::objectMember() {
  if (is("..."))
    return element();
  const Mark start = mark();
  const bool isMethod = methodPrefix();
  const Token key = token();
  propertyName();
  if (isMethod || is("(") || is("<")) {
    label(Field::name);
    signatureAndBody(start, Type::method_definition);
    if (nodes_.back().type == Type::erased)
      fail();
  } else if (accept(":")) {
    label(Field::key);
    assignment();
    label(Field::value);
    finish(start, Type::pair);
  } else if (key.isName() && !isReserved(key.text)) {
    nodes_.back().type = Type::shorthand_property_identifier;
  } else {
    fail();
  }
}

void StrictParser::templateString() {
  const Mark whole = mark();
  while (scanner_.skipTemplateText()) {
    const Mark start{mark().firstNode, scanner_.previousEnd() - 2};
    expression();
    if (!is("}"))
      fail();
    finish(start, Type::template_substitution);
    nodes_.back().span.end = token().end();
  }
  finish(whole, Type::template_string);
}

} // namespace durable::syntax
