#include "parsers/strict/parser.h"
#include "parsers/text.h"

namespace durable::syntax {

void StrictParser::classDefinition(Mark start, Type named) {
  if (accept("abstract"))
    named = Type::abstract_class_declaration;
  expect("class");
  const bool hasName = token().isName() && !is("extends") && !is("implements");
  if (hasName) {
    name();
    label(Field::name);
  }
  skipTypeParameters();
  if (const Mark heritage = mark(); accept("extends")) {
    accessChain();
    if (hasTypes_ && is("<"))
      skipTypeArguments();
    finish(heritage, Type::class_heritage);
  }
  if (hasTypes_ && accept("implements"))
    do
      skipType();
    while (accept(","));

  const Mark body = mark();
  expect("{");
  while (!is("}") && !isAtEnd())
    if (!accept(";"))
      is("@") ? decorator() : classMember();
  expect("}");
  finish(body, Type::class_body);
  label(Field::body);
  finish(start, hasName ? named : Type::class_);
}

void StrictParser::classMember() {
  const Mark start = mark();
  if (is("static") && scanner_.peek().text == "{") {
    advance();
    block();
    label(Field::body);
    return finish(start, Type::class_static_block);
  }
  while (isOneOf(token().text, {"private", "protected", "public", "static", "readonly", "override",
                                "abstract", "declare", "accessor"}) &&
         isModifier())
    leaf(token().text.starts_with('p') ? Type::accessibility_modifier : Type::token);
  const bool isMethod = methodPrefix();
  const bool isIndexSignature = hasTypes_ && is("[") && attempt([&] {
                                  advance();
                                  skipName();
                                  const bool hasKeyType = is(":");
                                  skipAnnotation();
                                  return hasKeyType && accept("]");
                                });
  if (!isIndexSignature) {
    propertyName();
    label(Field::name);
  }
  if (hasTypes_ && !accept("?"))
    accept("!");
  if (isMethod || is("(") || is("<"))
    return signatureAndBody(start, Type::method_definition);
  skipAnnotation();
  if (accept("=")) {
    assignment();
    label(Field::value);
  }
  finish(start, Type::public_field_definition);
  endStatement();
}

/// Whether the word here qualifies a name that follows, rather than being that name.
bool StrictParser::isModifier() {
  const Token next = scanner_.peek();
  const bool isAccessor = is("get") || is("set");
  return (isAccessor || is("static") || !next.startsLine) &&
         (next.kind != Token::Kind::Punctuator || next.text == "[" || (next.text == "*" && !isAccessor));
}

/// Keeps `async`, `*`, `get` and `set`. True if there was any.
bool StrictParser::methodPrefix() {
  const bool hasWord = (is("async") || is("get") || is("set")) && isModifier();
  if (hasWord)
    leaf(Type::token);
  return keep("*") || hasWord;
}

void StrictParser::decorator() {
  const Mark start = mark();
  advance();
  if (!is("("))
    do
      skipName();
    while (accept("."));
  if (hasTypes_ && is("<"))
    skipTypeArguments();
  if (is("("))
    arguments();
  finish(start, Type::decorator);
}

void StrictParser::skipDecorators() {
  const size_t before = nodes_.size();
  while (is("@"))
    decorator();
  nodes_.resize(before);
}

} // namespace durable::syntax
