#pragma once

#include "checks/files/resolver.h"

#include <functional>
#include <set>

/// Where a value is written down. The tracer knows what a value is, but not which literal made it so.
namespace durable {

/// An expression, or a method, which has no node of its own.
struct Code {
  const ir::Module* module = nullptr;
  const ir::Node* node = nullptr;
  const ir::Function* method = nullptr;

  explicit operator bool() const { return node || method; }
  bool is(ir::Kind kind) const { return node && node->kind == kind; }
  Code operator[](size_t index) const { return {module, node->optional(index)}; }
  /// Null unless it is a function or a method.
  const ir::Function* function() const { return is(ir::Kind::Function) ? node->function : method; }
  Location at() const { return module->at(node ? node->span : method->span); }
};

/// Follows names and members to what they stand for, across files.
class Definitions {
public:
  explicit Definitions(Resolver& resolver) : resolver_(resolver) {}

  /// What a name or a member is given, one step away. Empty if it can change, or is out of view.
  Code of(Code code);
  /// The same for as many steps as there are, and the code itself if there is none.
  Code resolved(Code code);

  /// The call whose arguments a function's parameters stand for. An empty one says that there is none in
  /// view.
  std::map<const ir::Function*, Code> calls;
  /// The first function whose parameter was asked about, and that `calls` lacks.
  Code wanted;
  /// Every file that was looked into.
  std::set<const ir::Module*> modules;

private:
  Code follow(Code code);
  Code ofVariable(const ir::Module& module, const ir::Variable& variable);
  Code partOf(const ir::Module& module, const ir::Node& pattern, Code whole, const ir::Variable& variable);
  Code memberOf(Code object, std::string_view name);
  Code memberOfClass(const ir::Module& module, const ir::Class& type, std::string_view name);
  Code exportOf(const ir::Module* module, std::string_view name);

  Resolver& resolver_;
  /// Both end a cycle.
  size_t depth_ = 0;
  size_t steps_ = 0;
};

/// The values that a function returns, apart from those of the functions inside it.
std::vector<Code> resultsOf(Code function);

/// The same for two expressions that differ only in comments, layout, quotes or types.
std::string outlineOf(const ir::Node& expression);

/// The nearest wanted literal that the calls at these places depend on. Empty if there is none.
Location literalBehind(Resolver& resolver, const std::vector<Location>& calls,
                       const std::function<bool(Code)>& isWanted);

} // namespace durable
