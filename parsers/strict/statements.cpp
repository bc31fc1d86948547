#include "parsers/strict/parser.h"

namespace durable::syntax {

void StrictParser::statement() {
  const Nested nested(*this);
  const Mark start = mark();
  if (is("{"))
    return block();
  if (is(";"))
    return leaf(Type::empty_statement);
  if (tryDeclaration() || tryControlStatement())
    return;
  if (is("export"))
    return exportStatement(start);
  if (is("import") && scanner_.peek().text != "(" && scanner_.peek().text != ".")
    return importStatement();
  expression();
  if (is(":") && nodes_.size() == start.firstNode + 1 && nodes_.back().type == Type::identifier) {
    label(Field::label);
    advance();
    statement();
    label(Field::body);
    return finish(start, Type::labeled_statement);
  }
  endStatement();
  finish(start, Type::expression_statement);
}

bool StrictParser::tryControlStatement() {
  const Mark start = mark();
  const auto body = [&](Field field) {
    statement();
    label(field);
  };
  const auto endsHere = [&] { return token().startsLine || is(";") || is("}") || isAtEnd(); };
  if (accept("if")) {
    parenthesized(Field::condition);
    body(Field::consequence);
    if (const Mark otherwise = mark(); accept("else")) {
      statement();
      finish(otherwise, Type::other);
      label(Field::alternative);
    }
    finish(start, Type::if_statement);
  } else if (is("return") || is("throw")) {
    const bool throws = is("throw");
    advance();
    if (throws || !endsHere())
      expression();
    endStatement();
    finish(start, throws ? Type::throw_statement : Type::return_statement);
  } else if (is("break") || is("continue")) {
    const Type type = is("break") ? Type::break_statement : Type::continue_statement;
    advance();
    if (!endsHere()) {
      name();
      label(Field::label);
    }
    endStatement();
    finish(start, type);
  } else if (is("for")) {
    forLoop();
  } else if (accept("while")) {
    parenthesized(Field::condition);
    body(Field::body);
    finish(start, Type::while_statement);
  } else if (accept("do")) {
    body(Field::body);
    expect("while");
    parenthesized(Field::condition);
    accept(";");
    finish(start, Type::do_statement);
  } else if (accept("switch")) {
    parenthesized(Field::value);
    switchBody();
    finish(start, Type::switch_statement);
  } else if (accept("try")) {
    tryClauses();
    finish(start, Type::try_statement);
  } else if (accept("debugger")) {
    endStatement();
    erase(start);
  } else {
    return false;
  }
  return true;
}

bool StrictParser::tryDeclaration() {
  const Mark start = mark();
  if (is("enum") || (is("const") && scanner_.peek().text == "enum")) {
    accept("const");
    advance();
    name();
    label(Field::name);
    enumBody();
    finish(start, Type::enum_declaration);
  } else if (startsVariables()) {
    const Type type = variables(Place::Anywhere);
    endStatement();
    finish(start, type);
  } else if (is("function") || (is("async") && isFollowedByName() && scanner_.peek().text == "function")) {
    function(Type::function_declaration, Type::function_expression);
  } else if (is("@")) {
    while (is("@"))
      decorator();
    is("export") ? exportStatement(start) : classDefinition(start, Type::class_declaration);
  } else if (is("class") || (is("abstract") && isFollowedByName())) {
    classDefinition(start, Type::class_declaration);
  } else {
    return hasTypes_ && tryTypeDeclaration();
  }
  return true;
}

void StrictParser::block() {
  const Mark start = mark();
  expect("{");
  while (!is("}") && !isAtEnd())
    statement();
  expect("}");
  finish(start, Type::statement_block);
}

void StrictParser::parenthesized(Field field) {
  const Mark start = mark();
  expect("(");
  expression();
  expect(")");
  finish(start, Type::parenthesized_expression);
  label(field);
}

bool StrictParser::startsVariables() {
  if (is("await") && scanner_.peek().text == "using") {
    const Checkpoint before = save();
    advance();
    const bool declares = isFollowedByName();
    restore(before);
    return declares;
  }
  return is("const") || is("let") || is("var") || (is("using") && isFollowedByName());
}

/// The keyword and the declarators, which the caller makes into a node of the type returned.
Type StrictParser::variables(Place place) {
  const Type type = is("var") ? Type::variable_declaration : Type::lexical_declaration;
  accept("await");
  leaf(Type::token);
  do {
    const Mark start = mark();
    pattern(Targets::Declared);
    label(Field::name);
    if (hasTypes_)
      accept("!");
    skipAnnotation();
    if (accept("=")) {
      assignment(place);
      label(Field::value);
    }
    finish(start, Type::variable_declarator);
  } while (accept(","));
  return type;
}

void StrictParser::forLoop() {
  const Mark start = mark();
  advance();
  keep("await");
  expect("(");
  const bool isForEach = tryForEachHead();
  const auto clause = [&](Field field, std::string_view close) {
    if (!is(close)) {
      expression(field == Field::initializer ? Place::BeforeIn : Place::Anywhere);
      label(field);
    }
    expect(close);
  };
  if (isForEach) {
    clause(Field::right, ")");
  } else {
    if (const Mark first = mark(); startsVariables()) {
      const Type type = variables(Place::BeforeIn);
      expect(";");
      finish(first, type);
      label(Field::initializer);
    } else {
      clause(Field::initializer, ";");
    }
    clause(Field::condition, ";");
    clause(Field::increment, ")");
  }
  statement();
  label(Field::body);
  finish(start, isForEach ? Type::for_in_statement : Type::for_statement);
}

/// Up to and including `of` or `in`.
bool StrictParser::tryForEachHead() {
  return attempt([&] {
    const bool declares = startsVariables();
    if (declares) {
      accept("await");
      leaf(Type::token);
      label(Field::kind);
    }
    pattern(declares ? Targets::Declared : Targets::Assigned);
    label(Field::left);
    const bool hasOperator = (keep("of") || keep("in")) && !is(")");
    label(Field::operator_);
    return hasOperator;
  });
}

void StrictParser::switchBody() {
  const Mark body = mark();
  expect("{");
  while (!is("}") && !isAtEnd()) {
    const Mark start = mark();
    const bool isDefault = accept("default");
    if (!isDefault) {
      expect("case");
      expression(Place::BeforeColon);
      label(Field::value);
    }
    expect(":");
    while (!is("case") && !is("default") && !is("}") && !isAtEnd())
      statement();
    finish(start, isDefault ? Type::switch_default : Type::switch_case);
  }
  expect("}");
  finish(body, Type::other);
  label(Field::body);
}

void StrictParser::tryClauses() {
  const auto endClause = [&](Mark start, Field field) {
    block();
    label(Field::body);
    finish(start, Type::other);
    label(field);
  };
  block();
  label(Field::body);
  if (const Mark start = mark(); accept("catch")) {
    if (accept("(")) {
      pattern(Targets::Declared);
      label(Field::parameter);
      skipAnnotation();
      expect(")");
    }
    endClause(start, Field::handler);
  }
  if (const Mark start = mark(); accept("finally"))
    endClause(start, Field::finalizer);
}

void StrictParser::enumBody() {
  const Mark body = mark();
  expect("{");
  listUpTo("}", [&] {
    const Mark start = mark();
    propertyName();
    if (!accept("="))
      return;
    label(Field::name);
    assignment();
    label(Field::value);
    finish(start, Type::enum_assignment);
  });
  finish(body, Type::other);
  label(Field::body);
}

} // namespace durable::syntax
