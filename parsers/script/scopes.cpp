#include "parsers/script/scopes.h"

namespace durable::ir {

Scopes::Scopes(Module& module) : module_(module), scopes_{{0, nullptr, {}}} {}

Scopes::Open::Open(Scopes& scopes, Function* function) : scopes_(scopes) {
  scopes.scopes_.push_back({scopes.current_, function, {}});
  scopes.current_ = static_cast<uint32_t>(scopes.scopes_.size() - 1);
}

Variable& Scopes::declare(std::string_view name, bool inWholeFunction) {
  uint32_t scope = current_;
  while (inWholeFunction && scope != 0 && scopes_[scopes_[scope].parent].function == function())
    scope = scopes_[scope].parent;
  Variable*& variable = scopes_[scope].variables[name];
  if (variable) {
    variable->reassigned = true;
    return *variable;
  }
  uint32_t& slots = function() ? function()->slots : module_.slots;
  variable = module_.arena.make<Variable>(name, function(), slots++);
  if (scope == 0)
    module_.variables.push_back(variable);
  return *variable;
}

void Scopes::resolve() {
  for (const auto& [name, start, writes] : references_) {
    name->variable = nullptr;
    for (uint32_t scope = start; !name->variable; scope = scopes_[scope].parent) {
      const auto& variables = scopes_[scope].variables;
      if (const auto found = variables.find(name->text); found != variables.end())
        name->variable = found->second;
      if (scope == 0)
        break;
    }
    if (!name->variable)
      continue;
    if (writes) {
      // A variable that was declared twice starts at one.
      ++writes_.try_emplace(name->variable, name->variable->reassigned ? 1 : 0).first->second;
      name->variable->reassigned = true;
    } else {
      ++name->variable->reads;
      name->variable->lastRead = name->span;
    }
  }
}

bool Scopes::isWrittenOnce(const Variable& variable) const {
  const auto found = writes_.find(&variable);
  return found != writes_.end() && found->second == 1;
}

} // namespace durable::ir
