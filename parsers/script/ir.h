#pragma once

#include "parsers/arena.h"
#include "parsers/source_file.h"

#include <unordered_map>
#include <unordered_set>

/// The lowered form of a script: types and sugar are gone, and every name points at its variable.
namespace durable::ir {

struct Class;
struct Function;
struct Variable;

/// The comment on each kind gives its operands. One in brackets may be null.
enum class Kind : uint8_t {
  // Expressions.
  Opaque,         // operands that run, giving a value that is not modelled
  Error,          // a region that did not parse
  Nothing,        // `undefined` or `null`
  Boolean,        // number
  Number,         // number
  String,         // text
  Template,       // strings alternating with expressions
  Name,           // text; variable, unless it is a global
  This,           //
  Super,          //
  Member,         // object; text
  Index,          // object, key
  Call,           // callee, arguments...
  New,            // callee, arguments...
  TaggedTemplate, // tag, template
  Import,         // specifier
  Await,          // operand
  Unary,          // operand; text
  Binary,         // left, right; text
  Logical,        // left, right; text
  Conditional,    // test, then, else
  Assign,         // target, value; text is the operator without its `=`
  Sequence,       // expressions...
  Array,          // elements...
  Object,         // properties and spreads...
  Property,       // value, [computed key]; text
  Spread,         // operand
  Function,       // function
  Class,          // definition
  // Patterns, besides Name, Member, Index, Property and Spread.
  ObjectPattern, // properties...
  ArrayPattern,  // [elements]...
  Default,       // target, value
  // Statements.
  Block,    // statements...
  Declare,  // pattern, [value]; text is the keyword
  Discard,  // expression
  Return,   // [value]
  Throw,    // value
  If,       // test, then, [else]
  While,    // [test], body, [update]; text is "do" if the body runs first
  ForEach,  // pattern, collection, body; text is "of", "in" or "await"
  Switch,   // subject, cases...
  Case,     // [value], body
  Try,      // body, [parameter], [handler], [finalizer]
  Labeled,  // body; text
  Break,    // text
  Continue, // text
};

struct Node {
  Kind kind;
  Span span;
  std::string_view text;
  std::span<const Node* const> operands;
  union {
    double number = 0;
    Variable* variable;
    const Function* function;
    const Class* definition;
  };

  const Node& operator[](size_t index) const { return *operands[index]; }
  const Node* optional(size_t index) const { return index < operands.size() ? operands[index] : nullptr; }
};

struct Variable {
  std::string_view name;
  /// Null for a variable of the module.
  const Function* owner = nullptr;
  uint32_t slot = 0;
  /// The Declare, Function or Class node that gives it its first value.
  const Node* definition = nullptr;
  /// For an import: the specifier, and the name it is exported under ("*" for the namespace).
  std::string_view importedFrom;
  std::string_view importedName;
  uint32_t reads = 0;
  Span lastRead;
  bool reassigned = false;
};

struct Function {
  std::string_view name;
  Span span;
  /// The name, or the whole function if it has none.
  Span nameSpan;
  const Function* outer = nullptr;
  std::span<const Node* const> parameters;
  const Node* body = nullptr;
  uint32_t slots = 0;
  bool isAsync = false;
  bool isArrow = false;
  bool isGetter = false;
  bool isSetter = false;
};

enum class Visibility : uint8_t { Public, Protected, Private };

struct Member {
  std::string_view name;
  Span nameSpan;
  /// A method, or a field's initialiser wrapped as a function. Null if there is neither.
  const Function* function = nullptr;
  Visibility visibility = Visibility::Public;
  bool isField = false;
  bool isStatic = false;
  bool isDecorated = false;
};

/// An assignment to `this.field`, or an addition to the collection that it holds.
struct FieldWrite {
  std::string_view field;
  const Function* method;
  bool replaces;
  bool inConstructor;
  /// False if the value is plainly a number, a string or the like.
  bool mayBeObject;
};

struct Class {
  std::string_view name;
  Span span;
  Span nameSpan;
  const Node* base = nullptr;
  const Function* constructor = nullptr;
  std::span<const Member> members;
  std::span<const FieldWrite> fieldWrites;
  /// Part of the body did not parse, so members may be missing.
  bool damaged = false;
  bool isAbstract = false;
  bool isDecorated = false;
};

struct Export {
  /// The local value, or null for a re-export.
  const Node* value = nullptr;
  std::string_view from;
  std::string_view importedName;
  Span span;
};

struct Module {
  std::shared_ptr<const SourceFile> file;
  /// Null if the file was refused; `problems` then says why.
  const Node* body = nullptr;
  uint32_t slots = 0;
  std::vector<const Variable*> variables;
  std::unordered_map<std::string_view, Export> exports;
  std::vector<std::string_view> starExports;
  std::vector<const Class*> classes;
  std::vector<const Function*> functions;
  /// Properties that are assigned on something other than `this`.
  std::unordered_set<std::string_view> assignedProperties;
  std::vector<Span> comments;
  std::vector<Problem> problems;
  Arena arena;

  Location at(Span span) const { return {file.get(), span}; }
};

/// Calls `visit` on the node and everything inside it, functions and classes included.
template <typename Visit>
void walk(const Node* node, const Visit& visit) {
  if (!node)
    return;
  visit(*node);
  const auto walkFunction = [&](const Function* function) {
    if (!function)
      return;
    for (const Node* parameter : function->parameters)
      walk(parameter, visit);
    walk(function->body, visit);
  };
  if (node->kind == Kind::Function)
    walkFunction(node->function);
  if (node->kind == Kind::Class) {
    walk(node->definition->base, visit);
    walkFunction(node->definition->constructor);
    for (const Member& member : node->definition->members)
      walkFunction(member.function);
  }
  for (const Node* operand : node->operands)
    walk(operand, visit);
}

bool isScriptPath(std::string_view path);
/// Parses and lowers a script, choosing the language by its extension.
std::unique_ptr<Module> lower(std::shared_ptr<const SourceFile> file);

} // namespace durable::ir
