#include "checks/project/deploys/definitions.h"

#include "parsers/text.h"

#include <iterator>
#include <llvm/ADT/ScopeExit.h>

namespace durable {
namespace {

constexpr size_t deepestDefinition = 32;
constexpr size_t mostDefinitionSteps = 2000;

bool declares(const ir::Node* pattern, const ir::Variable& variable) {
  if (pattern && pattern->kind == ir::Kind::Default)
    return declares(pattern->optional(0), variable);
  return pattern && (pattern->kind == ir::Kind::Name
                         ? pattern->variable == &variable
                         : std::ranges::any_of(pattern->operands,
                                               [&](const ir::Node* it) { return declares(it, variable); }));
}

const ir::Class* classAround(Code code) {
  const ir::Class* innermost = nullptr;
  for (const ir::Class* type : code.module->classes)
    if (type->span.contains(code.node->span) && (!innermost || innermost->span.contains(type->span)))
      innermost = type;
  return innermost;
}

void addResults(Code statement, std::vector<Code>& results) {
  if (statement.is(ir::Kind::Return) && statement[0])
    results.push_back(statement[0]);
  else if (statement && statement.node->kind >= ir::Kind::Block)
    for (size_t i = 0; i < statement.node->operands.size(); ++i)
      addResults(statement[i], results);
}

} // namespace

Code Definitions::of(Code code) {
  steps_ = depth_ == 0 ? 0 : steps_ + 1;
  ++depth_;
  const auto leave = llvm::make_scope_exit([&] { --depth_; });
  const Code found =
      code && depth_ < deepestDefinition && steps_ < mostDefinitionSteps ? follow(code) : Code();
  if (found)
    modules.insert(found.module);
  return found;
}

Code Definitions::resolved(Code code) {
  for (size_t i = 0; i < deepestDefinition; ++i) {
    const Code next = of(code);
    if (!next)
      break;
    code = next;
  }
  return code;
}

Code Definitions::follow(Code code) {
  if (code.is(ir::Kind::Name))
    return code.node->variable ? ofVariable(*code.module, *code.node->variable) : Code();
  if (code.is(ir::Kind::Member))
    return memberOf(code[0], code.node->text);
  if (code.is(ir::Kind::Index)) {
    const Code key = resolved(code[1]);
    return key.is(ir::Kind::String) ? memberOf(code[0], key.node->text) : Code();
  }
  const bool freezes =
      code.is(ir::Kind::Call) && code[0].is(ir::Kind::Member) && code[0].node->text == "freeze";
  return code.is(ir::Kind::Await) ? code[0] : freezes ? code[1] : Code();
}

Code Definitions::ofVariable(const ir::Module& module, const ir::Variable& variable) {
  if (!variable.importedFrom.empty())
    return exportOf(resolver_.resolve(module, variable.importedFrom), variable.importedName);
  if (variable.reassigned)
    return {};
  if (const ir::Node* definition = variable.definition; definition && definition->kind == ir::Kind::Declare)
    return partOf(module, (*definition)[0], {&module, definition->optional(1)}, variable);
  for (size_t i = 0; variable.owner && i < variable.owner->parameters.size(); ++i) {
    const ir::Node* parameter = variable.owner->parameters[i];
    if (!declares(parameter, variable))
      continue;
    const auto call = calls.find(variable.owner);
    if (call == calls.end() && !wanted)
      wanted = {&module, nullptr, variable.owner};
    if (call == calls.end() || !call->second)
      return {};
    const Code argument = call->second[i + 1];
    if (!argument && parameter->kind == ir::Kind::Default)
      return partOf(module, (*parameter)[0], {&module, parameter->optional(1)}, variable);
    return partOf(module, *parameter, argument, variable);
  }
  return {};
}

/// The part of a value that a pattern puts in the variable.
Code Definitions::partOf(const ir::Module& module, const ir::Node& pattern, Code whole,
                         const ir::Variable& variable) {
  if (pattern.kind == ir::Kind::Name || !whole)
    return whole;
  if (pattern.kind == ir::Kind::Default)
    return partOf(module, pattern[0], whole, variable);
  if (pattern.kind == ir::Kind::ObjectPattern)
    for (const ir::Node* property : pattern.operands)
      if (property->kind == ir::Kind::Property && declares(property, variable))
        return partOf(module, (*property)[0], memberOf(whole, property->text), variable);
  return {};
}

Code Definitions::memberOf(Code object, std::string_view name) {
  if (const ir::Variable* space = object.is(ir::Kind::Name) ? object.node->variable : nullptr;
      space && space->importedName == "*")
    return exportOf(resolver_.resolve(*object.module, space->importedFrom), name);
  Code whole = resolved(object);
  if (whole.is(ir::Kind::New))
    whole = resolved(whole[0]);
  if (const ir::Class* type = whole.is(ir::Kind::This)    ? classAround(whole)
                              : whole.is(ir::Kind::Class) ? whole.node->definition
                                                          : nullptr)
    return memberOfClass(*whole.module, *type, name);
  if (!whole.is(ir::Kind::Object))
    return {};
  // A later spread may replace it.
  for (size_t i = whole.node->operands.size(); i-- > 0 && !whole[i].is(ir::Kind::Spread);)
    if (whole[i].node->text == name)
      return whole[i][0];
  return {};
}

Code Definitions::memberOfClass(const ir::Module& module, const ir::Class& type, std::string_view name) {
  const auto replacesIt = [&](const ir::FieldWrite& it) { return it.field == name && it.replaces; };
  if (const auto write = std::ranges::find_if(type.fieldWrites, replacesIt);
      write != type.fieldWrites.end()) {
    Code given;
    if (write->inConstructor && type.constructor && std::ranges::count_if(type.fieldWrites, replacesIt) == 1)
      ir::walk(type.constructor->body, [&](const ir::Node& node) {
        if (node.kind == ir::Kind::Assign && node[0].kind == ir::Kind::Member && node[0].text == name)
          given = {&module, &node[1]};
      });
    return given;
  }
  if (const auto member = std::ranges::find(type.members, name, &ir::Member::name);
      member != type.members.end()) {
    const Code method{&module, nullptr, member->function};
    if (!method || (!member->isField && !member->function->isGetter))
      return method;
    const std::vector<Code> results = resultsOf(method);
    return results.size() == 1 ? results[0] : Code();
  }
  ++depth_;
  const auto leave = llvm::make_scope_exit([&] { --depth_; });
  return type.base && depth_ < deepestDefinition ? memberOf({&module, type.base}, name) : Code();
}

Code Definitions::exportOf(const ir::Module* module, std::string_view name) {
  ++depth_;
  const auto leave = llvm::make_scope_exit([&] { --depth_; });
  if (!module || depth_ >= deepestDefinition || ++steps_ >= mostDefinitionSteps)
    return {};
  modules.insert(module);
  if (const auto entry = module->exports.find(name); entry != module->exports.end())
    return entry->second.value
               ? Code{module, entry->second.value}
               : exportOf(resolver_.resolve(*module, entry->second.from), entry->second.importedName);
  for (const std::string_view specifier : module->starExports) {
    // Most files behind a barrel can be ruled out without parsing them.
    const std::string& path = resolver_.locate(module->file->path(), specifier);
    const std::string_view text = path.empty() ? "" : resolver_.files().read(path).file->text();
    if (containsName(text, name) || contains(text, "export *"))
      if (const Code found = exportOf(&resolver_.files().module(path), name))
        return found;
  }
  return {};
}

std::vector<Code> resultsOf(Code function) {
  std::vector<Code> results;
  addResults({function.module, function.function()->body}, results);
  return results;
}

std::string outlineOf(const ir::Node& expression) {
  std::string outline;
  ir::walk(&expression, [&](const ir::Node& node) {
    const bool isNumber = node.kind == ir::Kind::Number || node.kind == ir::Kind::Boolean;
    outline += concat(std::to_string(static_cast<int>(node.kind)), ":", node.text,
                      isNumber ? std::to_string(node.number) : "", " ");
  });
  return outline;
}

Location literalBehind(Resolver& resolver, const std::vector<Location>& calls,
                       const std::function<bool(Code)>& isWanted) {
  constexpr size_t mostNodes = 20'000;
  std::vector<Code> queue;
  for (const Location& call : calls) {
    const ir::Module& module = resolver.files().module(call.file->path());
    ir::walk(module.body, [&](const ir::Node& node) {
      // Only the arguments: the callee is the next of the calls, or the platform's.
      if (node.kind == ir::Kind::Call && node.span == call.span)
        for (const ir::Node* argument : node.operands.subspan(1))
          queue.push_back({&module, argument});
    });
  }
  Definitions definitions(resolver);
  std::set<const void*> seen;
  for (size_t i = 0; i < queue.size() && i < mostNodes; ++i) {
    const Code code = queue[i];
    if (!code || !seen.insert(code.node ? static_cast<const void*>(code.node) : code.method).second)
      continue;
    if ((code.is(ir::Kind::String) || code.is(ir::Kind::Number)) && isWanted(code))
      return code.at();
    if (code.function())
      std::ranges::copy(resultsOf(code), std::back_inserter(queue));
    else if (const Code definition = definitions.of(code))
      queue.push_back(definition);
    else
      for (const ir::Node* operand : code.node->operands)
        queue.push_back({code.module, operand});
  }
  return {};
}

} // namespace durable
