#pragma once

#include "checks/files/resolver.h"
#include "parsers/config/wrangler.h"

#include <set>

namespace durable::config {

/// Reads the literals and constants of a config script as config values. Whatever takes more than that to
/// know is `Unknown`, and nothing is run.
class Constants {
public:
  /// What a call into a package gives, for the helpers that a format knows. `name` may be `object.method`.
  using Helper = std::optional<Value> (*)(std::string_view package, std::string_view name,
                                          std::span<const Value> arguments);

  Constants(Resolver& resolver, const ir::Module& script, Helper helper);

  const ir::Module& script() const { return script_; }
  /// The value of an expression of the script. A function stands for what it returns.
  Value of(const ir::Node& expression);
  Value defaultExport();
  /// The calls in the script, at any depth, of something imported from a package.
  std::vector<const ir::Node*> callsOf(std::string_view package, std::string_view name) const;

  /// The files that the values so far come from, the script first. Their spans count on from file to file.
  const std::vector<std::shared_ptr<const SourceFile>>& files() const { return files_; }
  /// Where a span of the file lies in that count.
  Span place(const std::shared_ptr<const SourceFile>& file, Span span);
  /// Whether the two are the same constant, or are written alike.
  bool areSame(const Value& a, const Value& b) const;

private:
  struct Scope {
    const ir::Module* module;
    std::map<const ir::Variable*, Value> arguments;
  };

  Value evaluate(const ir::Node& node, const Scope& scope);
  Value compute(const ir::Node& node, const Scope& scope);
  Value variable(const ir::Variable& variable, const Scope& scope);
  Value imported(const ir::Module& importer, std::string_view specifier, std::string_view name);
  Value exported(const ir::Module& module, std::string_view name);
  Value object(const ir::Node& node, const Scope& scope);
  Value array(const ir::Node& node, const Scope& scope);
  Value concatenation(const ir::Node& node, const Scope& scope);
  Value choice(const ir::Node& node, const Scope& scope);
  Value call(const ir::Node& node, const Scope& scope);
  Value resultOf(const ir::Function& function, std::span<const Value> arguments, Scope scope);
  bool isChanged(const ir::Variable& variable, const ir::Module& module);

  Resolver& resolver_;
  const ir::Module& script_;
  Helper helper_;
  std::vector<std::shared_ptr<const SourceFile>> files_;
  std::map<const ir::Module*, std::set<const ir::Variable*>> changed_;
  size_t depth_ = 0;
  size_t work_ = 0;
};

/// What the node changes in place: `a.b` for `a.b = 1`, `delete a.b` or `a.b.push(1)`. Null if nothing.
const ir::Node* changedBy(const ir::Node& node);
/// The `a` of `a.b[c].d`.
const ir::Node& rootOf(const ir::Node& access);

} // namespace durable::config
