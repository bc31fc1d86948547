#pragma once

#include "parsers/script/scopes.h"
#include "parsers/syntax/tree.h"

#include <llvm/ADT/STLFunctionalExtras.h>
#include <unordered_map>

namespace durable::ir {

/// Turns a syntax tree into a module. Any child may be absent, since the tree may hold errors.
class Lowering {
public:
  explicit Lowering(Module& module) : module_(module), scopes_(module) {}
  void lowerModule(const syntax::Tree& tree);
  static void nameIfAnonymous(const Node* value, std::string_view name, Span span);

private:
  using Syntax = syntax::Node;
  using Type = syntax::Type;
  using Field = syntax::Field;
  using Nodes = std::vector<const Node*>;
  /// What a name in a pattern does.
  enum class Binding : uint8_t { Assign, Block, WholeFunction };
  /// From the loosest to the tightest.
  enum class Precedence : uint8_t {
    Or,
    And,
    BitOr,
    BitXor,
    BitAnd,
    Equality,
    Comparison,
    Shift,
    Sum,
    Product,
    Power,
    Postfix
  };
  /// Makes the node of an operator, given its first operand and the span of the two.
  using Operation = llvm::function_ref<const Node*(const Node*, Span)>;

  // lower_module.cpp
  Node* make(Kind kind, Span span, std::initializer_list<const Node*> operands = {},
             std::string_view text = {});
  Node* make(Kind kind, Span span, const Nodes& operands);
  std::string_view textOf(const Syntax* syntax) const;
  bool hasToken(const Syntax& syntax, std::string_view token) const;
  void importStatement(const Syntax& syntax);
  const Node* exportStatement(const Syntax& syntax);
  void exportDeclared(const Node& declaration);
  void exportCommonJs(const Node& assignment);

  // lower_expressions.cpp
  const Node* expression(const Syntax* syntax);
  const Node* parenthesized(const Syntax& syntax);
  const Node* opaque(const Syntax& syntax);
  Node* reference(const Syntax& syntax);
  const Node* number(const Syntax& syntax);
  std::string_view unescaped(Span span);
  std::string_view keyOf(const Syntax* key);
  const Node* templateString(const Syntax& syntax);
  const Node* access(const Syntax& syntax);
  const Node* call(const Syntax& syntax);
  const Node* callOf(const Node* callee, const Syntax* arguments, Span span);
  const Node* binary(const Syntax& syntax);
  const Node* assignment(Span span, const Syntax* target, std::string_view operation, const Node* value);
  const Node* property(const Syntax& syntax, const Syntax* key, const Node* value);
  const Node* object(const Syntax& syntax);
  const Node* pattern(const Syntax* syntax, Binding binding);

  // misreadings/grouping.cpp
  static Precedence precedenceOf(std::string_view binaryOperator);
  const Node* regrouped(const Node* operand, Precedence precedence, Span whole, Operation apply);

  // lower_statements.cpp
  const Node* statement(const Syntax* syntax);
  const Node* statements(const Syntax& parent);
  const Node* variables(const Syntax& syntax);
  const Node* declared(const Syntax* name, const Node* value, Span span);
  const Node* namespaceStatement(const Syntax& syntax);
  const Node* enumeration(const Syntax& syntax);
  const Node* forLoop(const Syntax& syntax);
  const Node* forEachLoop(const Syntax& syntax);
  const Node* switchStatement(const Syntax& syntax);
  const Node* tryStatement(const Syntax& syntax);

  // lower_classes.cpp
  Function* newFunction(const Syntax& syntax, const Syntax* name);
  void defineFunction(Function& function, const Syntax& syntax);
  const Node* functionValue(const Syntax& syntax);
  const Node* classValue(const Syntax& syntax);
  void classMember(const Syntax& syntax, bool isDecorated);
  void staticBlock(const Syntax& syntax);
  void addConstructorPrologue(const Syntax& parameters, Function& constructor);

  struct OpenClass {
    Class* definition;
    std::vector<Member> members;
  };

  struct OpenNamespace {
    const Function* body = nullptr;
    /// A property for each export so far.
    Nodes exports;
  };

  Module& module_;
  Scopes scopes_;
  OpenClass* class_ = nullptr;
  /// Where the parentheses start, for each expression that is written in them.
  std::unordered_map<const Node*, uint32_t> openingParentheses_;
  OpenNamespace namespace_;
  /// In `@a export class`, the decorator is the statement's child.
  bool exportIsDecorated_ = false;
};

} // namespace durable::ir
