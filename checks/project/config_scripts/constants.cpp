#include "checks/project/config_scripts/constants.h"

#include "checks/files/paths.h"
#include "checks/project/config_scripts/building.h"
#include "parsers/limits.h"
#include "parsers/text.h"

#include <iterator>

namespace durable::config {
namespace {

using ir::Kind;
using Type = Value::Type;

/// Constants that are made of each other can double in size with every line.
constexpr size_t mostWork = 200'000;

size_t sizeOf(const Value& value) {
  size_t size = 1 + value.text.size() / sizeof(Value);
  for (const Value& item : value.items)
    size += sizeOf(item);
  return size;
}

std::optional<bool> truthOf(const Value& value) {
  switch (value.type) {
  case Type::Unknown: return std::nullopt;
  case Type::Boolean: return value.boolean;
  case Type::Number: return value.number != 0;
  case Type::String: return !value.text.empty();
  default: return value && !value.is(Type::Null);
  }
}

struct Imported {
  std::string_view package;
  std::string name;
};

/// `f`, `object.f` or `namespace.object.f`, where the first name is an import.
Imported importOf(const ir::Node& node) {
  if (node.kind == Kind::Name && node.variable)
    return {node.variable->importedFrom, std::string(node.variable->importedName)};
  if (node.kind != Kind::Member)
    return {};
  Imported outer = importOf(node[0]);
  outer.name =
      isOneOf(outer.name, {"*", "default"}) ? std::string(node.text) : concat(outer.name, ".", node.text);
  return outer;
}

/// `path.join` and `path.resolve`. A relative result stays relative.
Value joinedPath(std::span<const Value> parts, bool absoluteRestarts) {
  std::string path;
  for (const Value& part : parts) {
    if (!part.is(Type::String))
      return unknownAt();
    path = path.empty() || (absoluteRestarts && part.text.starts_with('/')) ? part.text
                                                                            : concat(path, "/", part.text);
  }
  return stringAt({}, path);
}

/// The part of `whole` that a pattern gives the variable. Absent if the pattern does not declare it plainly.
Value boundTo(const ir::Variable& variable, const ir::Node& pattern, const Value& whole) {
  if (pattern.kind == Kind::Name)
    return pattern.variable != &variable ? Value() : whole ? whole : Value{Type::Null};
  if (pattern.kind == Kind::ObjectPattern)
    for (const ir::Node* property : pattern.operands)
      if (property->kind == Kind::Property && !property->optional(1))
        if (Value part = boundTo(variable, (*property)[0], whole[property->text]))
          return part;
  return {};
}

/// Its own `return` statements, not those of the functions inside it.
void addReturns(const ir::Node* node, std::vector<const ir::Node*>& returns) {
  if (node && node->kind == Kind::Return)
    returns.push_back(node);
  else if (node)
    for (const ir::Node* operand : node->operands)
      addReturns(operand, returns);
}

} // namespace

const ir::Node* changedBy(const ir::Node& node) {
  if ((node.kind == Kind::Assign || (node.kind == Kind::Unary && node.text == "delete")) &&
      node[0].kind != Kind::Name)
    return &node[0];
  if (node.kind != Kind::Call || node[0].kind != Kind::Member)
    return nullptr;
  if (node[0].text == "assign" && node[0][0].text == "Object")
    return node.optional(1);
  return isOneOf(node[0].text, {"push", "unshift", "splice", "pop", "shift"}) ? &node[0][0] : nullptr;
}

const ir::Node& rootOf(const ir::Node& access) {
  return access.kind == Kind::Member || access.kind == Kind::Index ? rootOf(access[0]) : access;
}

Constants::Constants(Resolver& resolver, const ir::Module& script, Helper helper)
    : resolver_(resolver), script_(script), helper_(helper), files_{script.file} {}

Value Constants::of(const ir::Node& expression) {
  return evaluate(expression, {&script_});
}

Value Constants::defaultExport() {
  return exported(script_, "default");
}

std::vector<const ir::Node*> Constants::callsOf(std::string_view package, std::string_view name) const {
  std::vector<const ir::Node*> calls;
  ir::walk(script_.body, [&](const ir::Node& node) {
    if (node.kind == Kind::Call || node.kind == Kind::New)
      if (const Imported callee = importOf(node[0]); callee.package == package && callee.name == name)
        calls.push_back(&node);
  });
  return calls;
}

Span Constants::place(const std::shared_ptr<const SourceFile>& file, Span span) {
  if (std::ranges::count(files_, file) == 0)
    files_.push_back(file);
  for (size_t i = 0; files_[i] != file; ++i)
    span = {span.begin + extentOf(*files_[i]), span.end + extentOf(*files_[i])};
  return span;
}

bool Constants::areSame(const Value& a, const Value& b) const {
  return a.type == b.type && a.text == b.text &&
         (!a.is(Type::Unknown) || locate(files_, a.span).text() == locate(files_, b.span).text());
}

/// A value keeps the place where it is written out, and else takes that of the expression.
Value Constants::evaluate(const ir::Node& node, const Scope& scope) {
  ++depth_;
  Value value = depth_ < limits::configNesting && work_ < mostWork ? compute(node, scope) : unknownAt();
  --depth_;
  work_ += sizeOf(value);
  if (value.span == Span())
    value.span = place(scope.module->file, node.span);
  value.key.clear();
  value.keySpan = {};
  return value;
}

Value Constants::compute(const ir::Node& node, const Scope& scope) {
  const SourceFile& file = *scope.module->file;
  if (isOneOf(file.text(node.span), {"import.meta.dirname", "import.meta.dir", "__dirname"}))
    return stringAt({}, paths::parent(file.path()));
  switch (node.kind) {
  case Kind::Nothing: return {Type::Null};
  case Kind::Boolean: return {.type = Type::Boolean, .boolean = node.number != 0};
  case Kind::Number: return {.type = Type::Number, .number = node.number};
  case Kind::String: return stringAt({}, node.text);
  case Kind::Template: return concatenation(node, scope);
  case Kind::Binary: return node.text == "+" ? concatenation(node, scope) : unknownAt();
  case Kind::Array: return array(node, scope);
  case Kind::Object: return object(node, scope);
  case Kind::Name: return node.variable ? variable(*node.variable, scope) : unknownAt();
  case Kind::Logical:
  case Kind::Conditional: return choice(node, scope);
  case Kind::Await:
  case Kind::Sequence: return node.operands.empty() ? unknownAt() : evaluate(*node.operands.back(), scope);
  case Kind::Function: return resultOf(*node.function, {}, scope);
  case Kind::Call:
  case Kind::New: return call(node, scope);
  case Kind::Member: {
    if (const ir::Variable* space = node[0].kind == Kind::Name ? node[0].variable : nullptr;
        space && space->importedName == "*")
      return imported(*scope.module, space->importedFrom, node.text);
    const Value whole = evaluate(node[0], scope);
    if (!whole.is(Type::Object) || whole[node.text].is(Type::Unknown))
      return unknownAt();
    return whole[node.text] ? whole[node.text] : Value{Type::Null};
  }
  default: return unknownAt();
  }
}

Value Constants::variable(const ir::Variable& variable, const Scope& scope) {
  if (variable.reassigned || isChanged(variable, *scope.module))
    return unknownAt();
  if (const auto argument = scope.arguments.find(&variable); argument != scope.arguments.end())
    return argument->second;
  if (!variable.importedFrom.empty())
    return imported(*scope.module, variable.importedFrom, variable.importedName);
  const ir::Node* definition = variable.definition;
  if (!definition || !definition->optional(1))
    return unknownAt();
  const Value value = boundTo(variable, (*definition)[0], evaluate((*definition)[1], scope));
  return value ? value : unknownAt();
}

Value Constants::imported(const ir::Module& importer, std::string_view specifier, std::string_view name) {
  if (!specifier.starts_with('.'))
    return unknownAt();
  const std::string path = paths::join(paths::parent(importer.file->path()), specifier);
  // A module as a whole is how an entry point is named, and stands for its path.
  if (name == "*")
    return stringAt({}, path);
  const std::string script = resolver_.scriptAt(path);
  return script.empty() ? unknownAt() : exported(resolver_.files().module(script), name);
}

Value Constants::exported(const ir::Module& module, std::string_view name) {
  place(module.file, {});
  const auto entry = module.exports.find(name);
  if (entry == module.exports.end() || depth_ >= limits::configNesting)
    return unknownAt();
  const ir::Export& found = entry->second;
  ++depth_;
  Value value =
      found.value ? evaluate(*found.value, {&module}) : imported(module, found.from, found.importedName);
  --depth_;
  return value;
}

Value Constants::object(const ir::Node& node, const Scope& scope) {
  Value result{Type::Object};
  for (const ir::Node* property : node.operands) {
    const Span whole = place(scope.module->file, property->span);
    Value value = evaluate((*property)[0], scope);
    const Value key = property->optional(1) ? evaluate((*property)[1], scope) : stringAt({}, property->text);
    if (property->kind == Kind::Spread && !value.is(Type::Unknown)) {
      std::ranges::move(value.items, std::back_inserter(result.items));
    } else if (property->kind == Kind::Spread || !key.is(Type::String)) {
      result.items.push_back(unknownAt(whole));
    } else {
      value.key = key.text;
      // The key of a constant is not next to its value.
      value.keySpan = whole.contains(value.span) && whole != value.span
                          ? Span{whole.begin, std::min<uint32_t>(whole.begin + key.text.size(), whole.end)}
                          : value.span;
      result.items.push_back(std::move(value));
    }
  }
  return result;
}

Value Constants::array(const ir::Node& node, const Scope& scope) {
  Value result{Type::Array};
  for (const ir::Node* element : node.operands) {
    const bool isSpread = element->kind == Kind::Spread;
    Value value = evaluate(isSpread ? (*element)[0] : *element, scope);
    if (isSpread && value.is(Type::Array))
      std::ranges::move(value.items, std::back_inserter(result.items));
    else
      result.items.push_back(isSpread ? unknownAt(value.span) : std::move(value));
  }
  return result;
}

Value Constants::concatenation(const ir::Node& node, const Scope& scope) {
  std::string text;
  for (const ir::Node* part : node.operands) {
    const Value value = evaluate(*part, scope);
    if (!value.is(Type::String))
      return unknownAt();
    text += value.text;
  }
  return stringAt({}, text);
}

Value Constants::choice(const ir::Node& node, const Scope& scope) {
  Value first = evaluate(node[0], scope);
  const std::optional<bool> truth = truthOf(first);
  if (!truth && (node.kind == Kind::Conditional || node.text == "&&")) {
    // Either way it has only the keys that its branches have, so spreading it leaves the others known.
    Value either{Type::Object};
    for (const ir::Node* operand : node.operands.subspan(1)) {
      const Value branch = evaluate(*operand, scope);
      if (!branch.is(Type::Object) && operand->kind != Kind::Nothing)
        return unknownAt();
      for (const Value& member : branch.items)
        either.items.push_back({Type::Unknown, member.span, member.key, member.keySpan});
    }
    return either.items.empty() ? unknownAt() : either;
  }
  if (!truth)
    return unknownAt();
  if (node.kind == Kind::Conditional)
    return evaluate(node[*truth ? 1 : 2], scope);
  const bool takesFirst = node.text == "??" ? !first.is(Type::Null) : *truth == (node.text == "||");
  return takesFirst ? first : evaluate(node[1], scope);
}

Value Constants::call(const ir::Node& node, const Scope& scope) {
  const Imported callee = importOf(node[0]);
  const ir::Node* definition = node[0].kind == Kind::Name && node[0].variable && !node[0].variable->reassigned
                                   ? node[0].variable->definition
                                   : nullptr;
  if (definition)
    definition = definition->optional(1);
  const bool isOwnFunction = definition && definition->kind == Kind::Function;
  if (callee.package.empty() && !isOwnFunction)
    return unknownAt();

  std::vector<Value> arguments;
  for (const ir::Node* argument : node.operands.subspan(1))
    arguments.push_back(evaluate(*argument, scope));
  if (isOwnFunction)
    return resultOf(*definition->function, arguments, scope);
  if (isOneOf(callee.package, {"node:path", "path", "pathe"}) && isOneOf(callee.name, {"join", "resolve"}))
    return joinedPath(arguments, callee.name == "resolve");
  return helper_(callee.package, callee.name, arguments).value_or(unknownAt());
}

/// Known only if the function ends in its one `return`. One that has none gives nothing.
Value Constants::resultOf(const ir::Function& function, std::span<const Value> arguments, Scope scope) {
  for (size_t i = 0; i < std::min(arguments.size(), function.parameters.size()); ++i)
    ir::walk(function.parameters[i], [&](const ir::Node& name) {
      if (name.kind == Kind::Name && name.variable)
        if (Value value = boundTo(*name.variable, *function.parameters[i], arguments[i]))
          scope.arguments[name.variable] = std::move(value);
    });
  std::vector<const ir::Node*> returns;
  addReturns(function.body, returns);
  if (std::ranges::none_of(returns, [](const ir::Node* it) { return it->optional(0) != nullptr; }))
    return {Type::Null};
  const bool endsInReturn =
      function.body == returns[0] || std::ranges::count(function.body->operands, returns[0]) > 0;
  return returns.size() == 1 && endsInReturn ? evaluate((*returns[0])[0], scope) : unknownAt();
}

bool Constants::isChanged(const ir::Variable& variable, const ir::Module& module) {
  const auto found = changed_.try_emplace(&module);
  std::set<const ir::Variable*>& changed = found.first->second;
  if (found.second)
    ir::walk(module.body, [&](const ir::Node& node) {
      if (const ir::Node* target = changedBy(node); target && rootOf(*target).kind == Kind::Name)
        changed.insert(rootOf(*target).variable);
    });
  return changed.contains(&variable);
}

} // namespace durable::config
