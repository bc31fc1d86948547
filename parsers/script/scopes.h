#pragma once

#include "parsers/script/ir.h"

namespace durable::ir {

/// Binds names to variables. References are resolved at the end, because declarations are hoisted.
class Scopes {
public:
  explicit Scopes(Module& module);

  /// Keeps a scope open for its own lifetime.
  class Open {
  public:
    Open(Scopes& scopes, Function* function);
    explicit Open(Scopes& scopes) : Open(scopes, scopes.function()) {}
    ~Open() { scopes_.current_ = scopes_.scopes_[scopes_.current_].parent; }
    Open(const Open&) = delete;
    Open& operator=(const Open&) = delete;

  private:
    Scopes& scopes_;
  };

  Function* function() const { return scopes_[current_].function; }
  /// `var` declares in the whole function; everything else in the innermost block.
  Variable& declare(std::string_view name, bool inWholeFunction = false);
  bool declares(std::string_view name) const { return scopes_[current_].variables.contains(name); }
  void read(Node& name) { references_.push_back({&name, current_, false}); }
  void write(Node& name) { references_.push_back({&name, current_, true}); }
  void resolve();
  /// Whether one assignment, and no second declaration, makes it `reassigned`. Known after `resolve`.
  bool isWrittenOnce(const Variable& variable) const;

private:
  struct Scope {
    uint32_t parent;
    Function* function;
    std::unordered_map<std::string_view, Variable*> variables;
  };
  struct Reference {
    Node* name;
    uint32_t scope;
    bool writes;
  };

  Module& module_;
  std::vector<Scope> scopes_;
  std::vector<Reference> references_;
  std::unordered_map<const Variable*, uint32_t> writes_;
  uint32_t current_ = 0;
};

} // namespace durable::ir
