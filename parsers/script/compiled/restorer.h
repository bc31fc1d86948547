#pragma once

#include "parsers/script/scopes.h"

namespace durable::ir {

/// Puts back what tsc and esbuild take apart when they compile for an older JavaScript: private members,
/// fields, `using`, enums and namespaces. It edits a module in place, once its names are resolved.
class Restorer {
public:
  Restorer(Module& module, const Scopes& scopes) : module_(module), scopes_(scopes) {}
  void restore();

private:
  using Nodes = std::vector<const Node*>;

  /// A class, while the statements that follow it are read.
  struct TrailedClass {
    const Class* definition = nullptr;
    /// The variables that hold it.
    std::unordered_set<const Variable*> holders;
    std::vector<Member> members;
    std::unordered_set<std::string_view> staticNames;
  };

  // restorer.cpp
  /// Lowering made it, and the module is not yet published.
  template <typename T>
  static T& edit(const T& made) {
    return const_cast<T&>(made);
  }
  Node* make(Kind kind, Span span, const Nodes& operands = {}, std::string_view text = {});
  /// The variable, if the node is a name that has one.
  static const Variable* variableOf(const Node* node);
  static bool isPlainAssignment(const Node& node, Kind target);
  /// Whether it is declared without a value, and assigned in one place.
  bool isAssignedOnce(const Variable* variable) const;

  // classes.cpp
  void restoreClassesIn(const Node& list);
  bool absorb(const Node& step, TrailedClass& trailed);
  bool absorbPrivateDefinition(const Node& name, const Node& value, TrailedClass& trailed);
  Member fieldOf(std::string_view name, Span span, const Node* value, bool isStatic);
  void restoreConstructor(TrailedClass& trailed);
  void unwrapClassExpression(const Node& sequence);
  void forwardArguments(const Function& constructor);

  // private_uses.cpp
  enum class Helper : uint8_t { None, Get, Set, In, Wrapper, Add, PublicField };
  struct HelperCall {
    Helper helper = Helper::None;
    const Node* object = nullptr;
    /// The variable that stands for the member, or the string that names a public field.
    const Node* key = nullptr;
    const Node* value = nullptr;
    /// Where `key` is the setter of an accessor that is also read.
    const Node* getter = nullptr;
    bool mayBeAccessor = false;
  };
  /// How helpers use a variable that they are given.
  struct Key {
    /// What the object is checked against: a set of instances, or the class for a static member.
    const Variable* brand = nullptr;
    bool mayBeAccessor = false;
  };
  static HelperCall helperCallOf(const Node& node);
  void noteKeys(const Node& node);
  std::string_view memberNameOf(const Node* key) const;
  const Node* privateMember(const Node& call, Helper helper);
  void restoreUse(const Node& node);
  void restoreCall(const Node& call);
  void restoreAssignment(const Node& call, const Node& target, const Node& value);

  // using.cpp
  void restoreUsing(const Node& node);

  // variables.cpp
  void restoreVariables(const Node& step);
  void define(const Node& name, const Node& value);
  const Node* enumOf(const Node& call);

  Module& module_;
  const Scopes& scopes_;
  std::unordered_map<const Variable*, Key> keys_;
  /// The member that each variable stands for. The name is empty for a set that only marks the instances.
  std::unordered_map<const Variable*, std::string_view> names_;
  bool usesHelpers_ = false;
  bool hasChangedAssignments_ = false;
};

} // namespace durable::ir
