#include "parsers/script/compiled/restorer.h"
#include "parsers/script/field_writes.h"
#include "parsers/script/lowering.h"
#include "parsers/text.h"

namespace durable::ir {
namespace {

/// The outermost errors. One that stays inside a type loses no code, unless the type is a whole statement,
/// which may have run on into the next.
void collectErrors(const syntax::Node& node, bool isStatement, std::vector<Problem>& problems) {
  const auto holdsCode = [](const syntax::Node& type) {
    return std::any_of(&type, &type + type.extent, [](const syntax::Node& inner) {
      return inner.type == syntax::Type::statement_block || inner.type == syntax::Type::class_body;
    });
  };
  const bool holdsStatements = node.type == syntax::Type::program ||
                               node.type == syntax::Type::statement_block ||
                               node.type == syntax::Type::export_statement;
  if (node.type == syntax::Type::error || node.missing)
    problems.push_back({node.span, "syntax error"});
  else if (node.type != syntax::Type::erased || isStatement || holdsCode(node))
    for (const syntax::Node& child : node)
      collectErrors(child, holdsStatements, problems);
}

} // namespace

void Lowering::lowerModule(const syntax::Tree& tree) {
  if (tree.hasErrors)
    collectErrors(tree.root(), false, module_.problems);
  module_.comments = tree.comments;
  module_.body = statements(tree.root());
  scopes_.resolve();
  Restorer(module_, scopes_).restore();
  for (const Class* definition : module_.classes)
    const_cast<Class*>(definition)->fieldWrites = module_.arena.copy(fieldWritesOf(*definition));
}

Node* Lowering::make(Kind kind, Span span, std::initializer_list<const Node*> operands,
                     std::string_view text) {
  return module_.arena.make<Node>(kind, span, text, module_.arena.copy(operands));
}

Node* Lowering::make(Kind kind, Span span, const Nodes& operands) {
  return module_.arena.make<Node>(kind, span, std::string_view(), module_.arena.copy(operands));
}

std::string_view Lowering::textOf(const Syntax* syntax) const {
  return syntax ? module_.file->text(syntax->span) : std::string_view();
}

bool Lowering::hasToken(const Syntax& syntax, std::string_view token) const {
  for (const Syntax& child : syntax)
    if (child.type == Type::token && textOf(&child) == token)
      return true;
  return false;
}

void Lowering::importStatement(const Syntax& syntax) {
  const Syntax* required = syntax.child(Type::import_require_clause);
  const Syntax* clause = required ? required : syntax.child(Type::import_clause);
  if (!clause || hasToken(syntax, "type"))
    return;
  const std::string_view from = keyOf((required ? *required : syntax).child(Field::source));
  const auto bind = [&](const Syntax* local, std::string_view imported) {
    Variable& variable = scopes_.declare(textOf(local));
    variable.importedFrom = from;
    variable.importedName = imported;
  };
  for (const Syntax& part : *clause) {
    if (part.type == Type::identifier)
      bind(&part, required ? "*" : "default");
    if (part.type == Type::namespace_import)
      bind(part.firstCode(), "*");
    if (part.type != Type::named_imports)
      continue;
    for (const Syntax& specifier : part) {
      if (specifier.type != Type::import_specifier || hasToken(specifier, "type"))
        continue;
      const Syntax* name = specifier.child(Field::name);
      const Syntax* alias = specifier.child(Field::alias);
      bind(alias ? alias : name, keyOf(name));
    }
  }
}

void Lowering::exportDeclared(const Node& declaration) {
  if (declaration.kind == Kind::Name && scopes_.function())
    namespace_.exports.push_back(make(Kind::Property, declaration.span, {&declaration}, declaration.text));
  else if (declaration.kind == Kind::Name)
    module_.exports[declaration.text] = {&declaration, {}, {}, declaration.span};
  const bool bindsFirstOnly = declaration.kind == Kind::Declare || declaration.kind == Kind::Default ||
                              declaration.kind == Kind::Property;
  for (const Node* operand : declaration.operands.first(bindsFirstOnly ? 1 : declaration.operands.size()))
    if (operand)
      exportDeclared(*operand);
}

const Node* Lowering::exportStatement(const Syntax& syntax) {
  exportIsDecorated_ = syntax.child(Type::decorator) != nullptr;
  const Syntax* declaration = syntax.child(Field::declaration);
  if (declaration) {
    const Node* lowered = statement(declaration);
    if (!lowered || scopes_.function() != namespace_.body || lowered->kind == Kind::Discard)
      return lowered;
    if (!hasToken(syntax, "default"))
      exportDeclared(*lowered);
    else if (lowered->kind == Kind::Declare)
      module_.exports["default"] = {lowered->operands[0], {}, {}, lowered->operands[0]->span};
    return lowered;
  }
  if (const Syntax* value = hasToken(syntax, "=") ? syntax.firstCode() : syntax.child(Field::value)) {
    const Node* lowered = declared(nullptr, expression(value), syntax.span);
    module_.exports["default"] = {lowered->operands[0], {}, {}, value->span};
    return lowered;
  }
  if (textOf(&syntax).starts_with("export type"))
    return nullptr;
  const std::string_view from = keyOf(syntax.child(Field::source));
  if (const Syntax* space = syntax.child(Type::namespace_export))
    module_.exports[space->firstCode() ? keyOf(space->firstCode()) : "default"] = {nullptr, from, "*",
                                                                                   space->span};
  else if (hasToken(syntax, "*"))
    module_.starExports.push_back(from);
  const Syntax* clause = syntax.child(Type::export_clause);
  if (!clause)
    return nullptr;
  for (const Syntax& specifier : *clause) {
    const Syntax* name = specifier.child(Field::name);
    if (!name || hasToken(specifier, "type"))
      continue;
    const Syntax* alias = specifier.child(Field::alias);
    module_.exports[keyOf(alias ? alias : name)] = {from.empty() ? reference(*name) : nullptr, from,
                                                    keyOf(name), specifier.span};
  }
  return nullptr;
}

/// `module.exports = { a }`, `module.exports.a = ...` and `exports.a = ...`.
void Lowering::exportCommonJs(const Node& assignment) {
  const Node& target = assignment[0];
  const Node& value = assignment[1];
  if (target.kind != Kind::Member)
    return;
  if (isOneOf(module_.file->text(target[0].span), {"exports", "module.exports"}))
    module_.exports[target.text] = {&value, {}, {}, target.span};
  if (module_.file->text(target.span) != "module.exports")
    return;
  module_.exports["default"] = {&value, {}, {}, target.span};
  if (value.kind == Kind::Object)
    for (const Node* property : value.operands)
      if (property->kind == Kind::Property)
        module_.exports[property->text] = {property->operands[0], {}, {}, property->span};
}

} // namespace durable::ir
