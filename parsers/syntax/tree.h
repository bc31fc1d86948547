#pragma once

#include "parsers/source_file.h"

#include <optional>

/// tree-sitter's tree of a script or a JSON file, as plain data. Private to `parsers/`.
namespace durable::syntax {

enum class Grammar : uint8_t { JavaScript, TypeScript, Tsx, Json };

// The grammar's own names for the nodes and fields that are read. Any other node is `other`.
// clang-format off
#define DURABLE_SYNTAX_TYPES(X)                                                                              \
  X(abstract_class_declaration) X(abstract_method_signature) X(accessibility_modifier) X(arguments) X(array) \
  X(array_pattern) X(arrow_function) X(as_expression) X(assignment_expression) X(assignment_pattern)         \
  X(augmented_assignment_expression) X(await_expression) X(binary_expression) X(break_statement)             \
  X(call_expression) X(class_body) X(class_declaration) X(class_heritage) X(class_static_block) X(comment)   \
  X(computed_property_name) X(continue_statement) X(decorator) X(do_statement) X(empty_statement)            \
  X(enum_assignment) X(enum_declaration) X(export_clause) X(export_specifier) X(export_statement)            \
  X(expression_statement) X(extends_clause) X(field_definition) X(for_in_statement) X(for_statement)         \
  X(function_declaration) X(function_expression) X(generator_function) X(generator_function_declaration)     \
  X(identifier) X(if_statement) X(import) X(import_clause) X(import_specifier) X(import_statement)           \
  X(instantiation_expression) X(internal_module) X(labeled_statement) X(lexical_declaration)                 \
  X(member_expression) X(method_definition) X(named_imports) X(namespace_export) X(namespace_import)         \
  X(new_expression) X(non_null_expression) X(null) X(number) X(object) X(object_assignment_pattern)          \
  X(object_pattern) X(optional_parameter) X(pair) X(pair_pattern) X(parenthesized_expression)                \
  X(public_field_definition) X(regex) X(required_parameter) X(rest_pattern) X(return_statement)              \
  X(satisfies_expression) X(sequence_expression) X(shorthand_property_identifier)                            \
  X(shorthand_property_identifier_pattern) X(spread_element) X(statement_block) X(string)                    \
  X(subscript_expression) X(super) X(switch_case) X(switch_default) X(switch_statement)                      \
  X(template_string) X(template_substitution) X(ternary_expression) X(throw_statement) X(try_statement)      \
  X(type_assertion) X(unary_expression) X(undefined) X(update_expression) X(using_declaration)               \
  X(variable_declaration) X(variable_declarator) X(while_statement) X(import_require_clause) X(program)

#define DURABLE_SYNTAX_FIELDS(X)                                                                             \
  X(alias) X(alternative) X(argument) X(arguments) X(body) X(condition) X(consequence) X(constructor)        \
  X(declaration) X(finalizer) X(function) X(handler) X(increment) X(index) X(initializer) X(key) X(kind)     \
  X(label) X(left) X(name) X(object) X(parameter) X(parameters) X(pattern) X(property) X(right) X(source)    \
  X(type) X(value)
// clang-format on

#define DURABLE_ENUMERATOR(name) name,
enum class Type : uint8_t {
  DURABLE_SYNTAX_TYPES(DURABLE_ENUMERATOR) //
  class_,
  this_,
  true_,
  false_,
  /// A type, or a declaration that exists only for the type checker. Lowering passes over it.
  erased,
  /// Punctuation or a keyword.
  token,
  error,
  other
};
enum class Field : uint8_t { DURABLE_SYNTAX_FIELDS(DURABLE_ENUMERATOR) operator_, none };
#undef DURABLE_ENUMERATOR

/// Nodes lie in one array in source order, so a node's descendants follow it directly.
struct Node {
  Span span;
  /// How many nodes this one spans, itself included.
  uint32_t extent = 1;
  Type type = Type::other;
  Field field = Field::none;
  /// The parser invented this node to get past an error.
  bool missing = false;

  struct Iterator {
    const Node* node;
    const Node& operator*() const { return *node; }
    void operator++() { node += node->extent; }
    bool operator==(const Iterator&) const = default;
  };
  Iterator begin() const { return {this + 1}; }
  Iterator end() const { return {this + extent}; }

  /// Whether this is code, as opposed to punctuation or a type.
  bool isCode() const { return type != Type::token && type != Type::erased; }
  const Node* child(Field wanted) const;
  const Node* child(Type wanted) const;
  const Node* firstCode() const;
};

struct Tree {
  std::vector<Node> nodes;
  std::vector<Span> comments;
  bool hasErrors = false;
  /// The parser stopped at an error or at its limit of effort, so the root is one error.
  bool isAbandoned = false;
  /// The text nests past the limit, so there are no nodes.
  bool isTooDeep = false;

  const Node& root() const { return nodes.front(); }
};

} // namespace durable::syntax
