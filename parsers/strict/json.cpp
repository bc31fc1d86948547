#include "parsers/strict/parser.h"

namespace durable::syntax {

/// With comments and trailing commas. Whoever reads a string or a number checks its spelling.
void StrictParser::jsonValue() {
  const Nested nested(*this);
  const Mark start = mark();
  const auto isString = [&] { return token().kind == Token::Kind::String && token().text[0] == '"'; };
  if (accept("{")) {
    listUpTo("}", [&] {
      const Mark pair = mark();
      isString() ? leaf(Type::string) : fail();
      label(Field::key);
      expect(":");
      jsonValue();
      label(Field::value);
      finish(pair, Type::pair);
    });
    finish(start, Type::object);
  } else if (accept("[")) {
    listUpTo("]", [&] { jsonValue(); });
    finish(start, Type::array);
  } else if (isString()) {
    leaf(Type::string);
  } else if (is("true") || is("false") || is("null")) {
    namedPrimary();
  } else {
    accept("-");
    token().kind == Token::Kind::Number ? advance() : fail();
    finish(start, Type::number);
  }
}

} // namespace durable::syntax
