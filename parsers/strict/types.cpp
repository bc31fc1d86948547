// Types mean nothing at run time, so only where each one ends is worked out.
#include "parsers/strict/parser.h"
#include "parsers/text.h"

#include <llvm/Support/SaveAndRestore.h>

namespace durable::syntax {

void StrictParser::skipAnnotation() {
  if (hasTypes_ && accept(":"))
    skipType();
}

void StrictParser::skipType() {
  const Nested nested(*this);
  if (!accept("|"))
    accept("&");
  do
    skipTypeOperand();
  while (accept("|") || accept("&"));
  if (token().startsLine)
    return;
  if (accept("is")) {
    skipType();
  } else if (accept("extends")) {
    skipType();
    // Without the rest, it is the constraint of a type parameter or of `infer`.
    if (accept("?")) {
      skipType();
      expect(":");
      skipType();
    }
  }
}

void StrictParser::skipTypeOperand() {
  while (is("keyof") || is("typeof") || is("readonly") || is("new") ||
         ((is("unique") || is("infer") || is("asserts") || is("abstract")) && isFollowedByName()))
    advance();
  if (startsFunctionType()) {
    skipTypeParameters();
    skipBracketed();
    expect("=>");
    return skipType();
  }
  skipPrimaryType();
  while (!token().startsLine && accept("[")) {
    if (!is("]"))
      skipType();
    expect("]");
  }
}

void StrictParser::skipPrimaryType() {
  if (is("{") || is("["))
    return skipBracketed();
  if (accept("(")) {
    skipType();
    return expect(")");
  }
  if (is("`"))
    return skipTemplateType();
  accept("-");
  if (token().kind == Token::Kind::String || token().kind == Token::Kind::Number)
    return advance();
  accept("import") ? skipBracketed() : skipName();
  while (accept("."))
    skipName();
  if (is("<") && !token().startsLine)
    skipTypeArguments();
}

/// The arrow after `(x): (A | B)` is the function's own, so what the parentheses start with decides.
bool StrictParser::startsFunctionType() {
  if (!is("("))
    return is("<");
  const Checkpoint before = save();
  advance();
  bool hasParameters = is(")") || is("...");
  if (!hasParameters) {
    is("{") || is("[") ? skipBracketed() : skipName();
    hasParameters = is(":") || is(",") || is("?") || (accept(")") && is("=>"));
  }
  restore(before);
  return hasParameters;
}

void StrictParser::skipTypeParameters() {
  if (!hasTypes_ || !accept("<"))
    return;
  listUpTo(">", [&] {
    while ((is("const") || is("in") || is("out")) && scanner_.peek().isName() &&
           scanner_.peek().text != "extends")
      advance();
    skipName();
    if (accept("extends"))
      skipType();
    if (accept("="))
      skipType();
  });
}

void StrictParser::skipTypeArguments() {
  advance();
  listUpTo(">", [&] { skipType(); });
}

/// `a<b>` is two comparisons if an operand follows on the same line, unless that is in parentheses.
bool StrictParser::trySkipCallTypeArguments() {
  // In a long list of comparisons this guess nests, although the code does not.
  const llvm::SaveAndRestore depthBefore(isTooDeep_);
  return attempt([&] {
    skipTypeArguments();
    if (is("(") || is("`"))
      return true;
    const bool widensAngle =
        token().begin == scanner_.previousEnd() && (is(">") || token().text.starts_with('='));
    return !widensAngle &&
           (token().startsLine || isAtEnd() ||
            isOneOf(token().text, {")", "]", "}", ",", ";", ":", "?", "?.", "??", "&&", "||", "as"}));
  });
}

void StrictParser::skipBracketed() {
  const Nested nested(*this);
  const std::string_view close = is("(") ? ")" : is("[") ? "]" : "}";
  expect(close == ")" ? "(" : close == "]" ? "[" : "{");
  while (!is(")") && !is("]") && !is("}") && !isAtEnd())
    if (is("(") || is("[") || is("{"))
      skipBracketed();
    else if (is("`"))
      skipTemplateType();
    else
      token().kind == Token::Kind::Invalid || is("/") || is("/=") ? fail() : advance();
  expect(close);
}

void StrictParser::skipTemplateType() {
  while (scanner_.skipTemplateText()) {
    skipType();
    if (!is("}"))
      fail();
  }
}

bool StrictParser::tryTypeDeclaration() {
  if (!(is("type") || is("interface") || is("declare") || is("namespace")) || !isFollowedByName())
    return false;
  const Mark start = mark();
  if (accept("namespace")) {
    const Mark path = mark();
    do
      skipName();
    while (accept("."));
    finish(path, Type::identifier);
    label(Field::name);
    block();
    label(Field::body);
    finish(start, Type::internal_module);
    return true;
  }
  if (accept("type")) {
    advance();
    skipTypeParameters();
    expect("=");
    skipType();
    endStatement();
  } else if (accept("interface")) {
    advance();
    skipTypeParameters();
    if (accept("extends"))
      do
        skipType();
      while (accept(","));
    skipBracketed();
  } else if (advance(); accept("global")) {
    skipBracketed();
  } else if (accept("module") || accept("namespace")) {
    skipPrimaryType();
    is("{") ? skipBracketed() : endStatement();
  } else {
    statement();
  }
  erase(start);
  return true;
}

} // namespace durable::syntax
