#pragma once

#include "checks/project/deploys/name_shapes.h"
#include "checks/project/project.h"

namespace durable {

/// One way in which the repository's code names an object.
struct ObjectName {
  Shape shape;
  /// Its pattern is empty if there is none.
  Shape jurisdiction;
  /// The call that makes the id or the stub.
  Location at;
  /// The calls that lead there with the name, innermost first.
  std::vector<Location> callers;

  bool isSameAs(const ObjectName& other) const {
    return shape.pattern == other.shape.pattern && jurisdiction.pattern == other.jurisdiction.pattern;
  }
};

struct ObjectNames {
  std::vector<ObjectName> names;
  /// False if there were too many ways to follow.
  bool areAll = true;
  /// The scripts that they were read from.
  std::set<const ir::Module*> modules;
};

/// What the searches for the classes of one project have in common.
struct NamingCalls {
  struct OfModule {
    /// Those that find an object by its name.
    std::vector<Code> lookups;
    /// All, each with the names that its callee goes by.
    std::vector<std::tuple<std::string_view, std::string_view, const ir::Node*>> calls;
  };
  std::map<const ir::Module*, OfModule> ofModules;
  /// Those of a helper, in the scripts of some folders.
  std::map<std::pair<const ir::Function*, std::set<std::string_view>>, std::vector<Code>> ofHelpers;
  /// The scripts of some folders.
  std::map<std::set<std::string_view>, std::vector<const SourceFile*>> scripts;
};

/// A name that passes through helpers is read at each of their callers, so it is the same wherever it is
/// built.
ObjectNames objectNamesOf(const Project& project, const DurableClass& type, NamingCalls& known);

} // namespace durable
