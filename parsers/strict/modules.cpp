#include "parsers/strict/parser.h"

namespace durable::syntax {

void StrictParser::importStatement() {
  const Mark start = mark();
  advance();
  if (is("type") || is("defer")) {
    const Token next = scanner_.peek();
    if (next.text == "{" || next.text == "*" || (next.isName() && next.text != "from"))
      leaf(Type::token);
  }
  if (const Mark clause = mark(); token().isName() && scanner_.peek().text == "=") {
    name();
    advance();
    const bool isRequire = accept("require");
    if (isRequire) {
      expect("(");
      moduleSource();
      expect(")");
    } else {
      skipType();
    }
    finish(clause, isRequire ? Type::import_require_clause : Type::erased);
  } else {
    if (token().kind != Token::Kind::String) {
      importClause();
      expect("from");
    }
    moduleSource();
  }
  endStatement();
  finish(start, Type::import_statement);
}

void StrictParser::importClause() {
  const Mark clause = mark();
  do {
    if (const Mark start = mark(); accept("*")) {
      expect("as");
      name();
      finish(start, Type::namespace_import);
    } else if (is("{")) {
      specifiers(Type::named_imports, Type::import_specifier);
    } else {
      name();
    }
  } while (accept(","));
  finish(clause, Type::import_clause);
}

void StrictParser::exportStatement(Mark start) {
  advance();
  const bool isDefault = keep("default");
  const bool isOfTypes = is("type") && (scanner_.peek().text == "{" || scanner_.peek().text == "*");
  if (isOfTypes)
    advance();
  if (tryDeclaration()) {
    const bool isAnonymous = !scanner_.hasFailed() && (nodes_.back().type == Type::function_expression ||
                                                       nodes_.back().type == Type::class_);
    label(isAnonymous ? Field::value : Field::declaration);
    return finish(start, Type::export_statement);
  }
  if (isDefault || keep("=")) {
    assignment();
    label(Field::value);
  } else if (const Mark space = mark(); keep("*")) {
    if (accept("as")) {
      propertyName();
      finish(space, Type::namespace_export);
    }
    expect("from");
    moduleSource();
  } else {
    specifiers(Type::export_clause, Type::export_specifier);
    if (accept("from"))
      moduleSource();
  }
  endStatement();
  isOfTypes ? erase(start) : finish(start, Type::export_statement);
}

void StrictParser::specifiers(Type list, Type item) {
  const Mark all = mark();
  expect("{");
  listUpTo("}", [&] {
    const Mark start = mark();
    if (is("type") && scanner_.peek().isName() && scanner_.peek().text != "as")
      leaf(Type::token);
    propertyName();
    label(Field::name);
    if (accept("as")) {
      propertyName();
      label(Field::alias);
    }
    finish(start, item);
  });
  finish(all, list);
}

/// The specifier, and any attributes after it.
void StrictParser::moduleSource() {
  if (token().kind != Token::Kind::String)
    fail();
  leaf(Type::string);
  label(Field::source);
  if (accept("with") || (!token().startsLine && accept("assert")))
    skipBracketed();
}

} // namespace durable::syntax
