#include "parsers/strict/parser.h"

namespace durable::syntax {

/// One node, which holds the components and the expressions of the whole element.
void StrictParser::jsxElement() {
  const Mark start = mark();
  advance();
  jsxElementAfterAngle();
  finish(start, Type::other);
}

void StrictParser::jsxElementAfterAngle() {
  const Nested nested(*this);
  const Token first = token();
  const std::string_view tag = skipJsxName();
  const bool isHtml =
      tag.find('.') == std::string_view::npos && !tag.empty() && tag[0] >= 'a' && tag[0] <= 'z';
  if (!tag.empty() && !isHtml)
    nodes_.push_back({{first.begin, first.end()}, 1, first.text == "this" ? Type::this_ : Type::identifier});
  if (hasTypes_ && is("<"))
    skipTypeArguments();
  while (is("{") || token().isName()) {
    if (!skipJsxName().empty() && !accept("="))
      continue;
    if (token().text.starts_with('"') || token().text.starts_with('\''))
      scanner_.skipJsxString();
    else
      jsxExpression();
  }
  const bool isEmpty = accept("/");
  expect(">");
  while (!isEmpty && !scanner_.hasFailed()) {
    scanner_.skipJsxText();
    if (!accept("<")) {
      jsxExpression();
    } else if (accept("/")) {
      if (skipJsxName() != tag)
        fail();
      return expect(">");
    } else {
      jsxElementAfterAngle();
    }
  }
}

void StrictParser::jsxExpression() {
  expect("{");
  accept("...");
  if (!is("}"))
    expression();
  expect("}");
}

/// A name such as `a.B`, `aria-hidden` or `xlink:href`. Empty if there is none here.
std::string_view StrictParser::skipJsxName() {
  if (!token().isName())
    return {};
  const uint32_t begin = token().begin;
  do
    advance();
  while (
      token().begin == scanner_.previousEnd() &&
      (token().isName() || token().kind == Token::Kind::Number || is("-") || is("--") || is(".") || is(":")));
  return text_.substr(begin, scanner_.previousEnd() - begin);
}

} // namespace durable::syntax
