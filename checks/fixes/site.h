#pragma once

#include "checks/facts/durable_class.h"
#include "checks/fixes/layout.h"
#include "checks/report/finding.h"

#include <functional>

namespace durable::fixes {

using Nodes = std::span<const ir::Node* const>;

/// A place in a function that is to be edited, and the code around it.
class Site : public Layout {
public:
  /// Nothing outside a function, or in one that did not wholly parse.
  static std::optional<Site> at(const ir::Module& module, Span span);
  static std::optional<Site> of(const Step& step) { return at(*step.owner->module, step.at.span); }

  const ir::Module& module() const { return module_; }
  const ir::Function& function() const { return function_; }
  /// The innermost node of that kind that holds the place, within its function.
  const ir::Node* enclosing(ir::Kind kind) const;
  /// The innermost statement that holds the place. For an arrow with no braces, its implied `return`.
  const ir::Node& statement() const { return *statement_; }
  /// The braces that the statement is directly in. Null if it is the bare body of an `if`, say.
  const ir::Node* block() const { return block_; }
  /// The other statements of the block.
  Nodes before() const;
  Nodes after() const;
  bool isInLoop() const { return enclosing(ir::Kind::While) || enclosing(ir::Kind::ForEach); }

  bool isTypeScript() const;
  /// The class or base of `type` that `this` is an instance of here.
  const ir::Class* classOfThis(const DurableClass& type) const;
  /// How to spell the object's state here, such as `this.ctx`. Empty if there is no sure way.
  std::string stateOf(const DurableClass& type) const;
  /// `wanted`, with a number after it if the text of `within` already has that name.
  std::string freshName(std::string_view wanted, Span within) const;

  /// One level of indentation.
  std::string_view indentStep() const;
  /// Lays out code for a line that `indent` already begins. In `code`, a tab is a level and `\n` ends a line;
  /// a semicolon that ends a line is dropped if the code here has none. `$N` stands for `parts[N]`, as it is.
  std::string compose(std::string_view indent, std::string_view code,
                      const std::vector<std::string_view>& parts = {}) const;
  /// The text with its later lines deeper by some levels, except inside strings.
  std::string deepened(Span span, int levels = 1) const;
  Edit replace(Span span, std::string text) const { return {module_.at(span), std::move(text)}; }
  Edit insert(uint32_t offset, std::string text) const { return replace({offset, offset}, std::move(text)); }
  /// Inserts whole lines above the statement and its comments, one of which may suppress something on its
  /// line. The statement must be in a block and start its line.
  Edit insertAbove(std::string lines) const;

private:
  Site(const ir::Module& module, const ir::Function& function)
      : Layout(*module.file, module.comments), module_(module), function_(function) {}

  bool usesSemicolons() const;

  const ir::Module& module_;
  const ir::Function& function_;
  /// Outermost first.
  std::vector<const ir::Node*> ancestors_;
  const ir::Node* statement_ = nullptr;
  const ir::Node* block_ = nullptr;
};

using NodeFilter = std::function<bool(const ir::Node&)>;
/// Whether any node in these is wanted, in closures too.
bool anyWithin(Nodes nodes, const NodeFilter& wanted);
/// The same, but only among the code that their own function runs.
bool anyDirectly(Nodes nodes, const NodeFilter& wanted);
bool isKind(const ir::Node& node, std::initializer_list<ir::Kind> kinds);
/// The expression of an expression statement, without `await` or `void`. Null for other statements.
const ir::Node* expressionOf(const ir::Node& statement);
/// A name or a chain of properties, which can be written a second time without running anything twice.
bool isPlainPath(const ir::Node& node);
/// Whether it calls a function or a method of that name.
bool isCallOf(const ir::Node& node, std::string_view name);

} // namespace durable::fixes
