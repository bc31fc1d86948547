#include "parsers/syntax/parse.h"

#include "parsers/limits.h"
#include "parsers/syntax/memory.h"
#include "parsers/text.h"

#include <array>
#include <llvm/ADT/StringSwitch.h>
#include <optional>
#include <tree_sitter/api.h>

extern "C" {
const TSLanguage* tree_sitter_javascript();
const TSLanguage* tree_sitter_typescript();
const TSLanguage* tree_sitter_tsx();
const TSLanguage* tree_sitter_json();
}

namespace durable::syntax {
namespace {

Type typeNamed(std::string_view name) {
  if (isOneOf(name, {"type_annotation", "type_arguments", "type_parameters", "type_alias_declaration",
                     "interface_declaration", "ambient_declaration", "function_signature", "method_signature",
                     "index_signature", "implements_clause", "asserts_annotation",
                     "type_predicate_annotation", "hash_bang_line", "jsx_text"}))
    return Type::erased;
#define DURABLE_CASE(known) .Case(#known, Type::known)
  return llvm::StringSwitch<Type>(name) DURABLE_SYNTAX_TYPES(DURABLE_CASE)
      .Case("class", Type::class_)
      .Case("this", Type::this_)
      .Case("true", Type::true_)
      .Case("false", Type::false_)
      .Default(Type::other);
#undef DURABLE_CASE
}

Field fieldNamed(std::string_view name) {
#define DURABLE_CASE(known) .Case(#known, Field::known)
  return llvm::StringSwitch<Field>(name) DURABLE_SYNTAX_FIELDS(DURABLE_CASE)
      .Case("operator", Field::operator_)
      .Default(Field::none);
#undef DURABLE_CASE
}

/// One grammar's numbering of nodes and fields, mapped to ours.
struct Vocabulary {
  const TSLanguage* language;
  std::vector<Type> types;
  std::vector<Field> fields{Field::none};

  explicit Vocabulary(const TSLanguage* grammar) : language(grammar) {
    for (uint32_t symbol = 0; symbol < ts_language_symbol_count(language); ++symbol)
      types.push_back(ts_language_symbol_type(language, symbol) == TSSymbolTypeRegular
                          ? typeNamed(ts_language_symbol_name(language, symbol))
                          : Type::token);
    for (uint32_t field = 1; field <= ts_language_field_count(language); ++field)
      fields.push_back(fieldNamed(ts_language_field_name_for_id(language, field)));
  }

  Type typeOf(TSNode node) const {
    const TSSymbol symbol = ts_node_symbol(node);
    return symbol < types.size() ? types[symbol] : Type::error;
  }
};

const Vocabulary& vocabularyOf(Grammar grammar) {
  static const std::array<Vocabulary, 4> all{Vocabulary(tree_sitter_javascript()),
                                             Vocabulary(tree_sitter_typescript()),
                                             Vocabulary(tree_sitter_tsx()), Vocabulary(tree_sitter_json())};
  return all[static_cast<size_t>(grammar)];
}

/// Whether the node has children that are worth copying.
bool isEntered(TSNode source, const Node& node, std::string_view text) {
  if (node.type != Type::erased && node.type != Type::string)
    return node.type != Type::token;
  // An error in a type may have swallowed code, and a slash may start a comment.
  const std::string_view inside = text.substr(node.span.begin, node.span.end - node.span.begin);
  return ts_node_has_error(source) || (node.type == Type::erased && contains(inside, "/"));
}

Tree copyTree(TSNode root, std::string_view text, const Vocabulary& vocabulary, size_t maxDepth) {
  Tree tree;
  tree.hasErrors = ts_node_has_error(root);
  tree.nodes.reserve(ts_node_descendant_count(root));
  TSTreeCursor cursor = ts_tree_cursor_new(root);
  std::vector<size_t> ancestors;
  while (true) {
    const TSNode current = ts_tree_cursor_current_node(&cursor);
    Node node{{ts_node_start_byte(current), ts_node_end_byte(current)}};
    node.type = vocabulary.typeOf(current);
    if (node.type == Type::comment) {
      tree.comments.push_back(node.span);
    } else {
      node.field = vocabulary.fields[ts_tree_cursor_current_field_id(&cursor)];
      node.missing = tree.hasErrors && ts_node_is_missing(current);
      tree.nodes.push_back(node);
      if (isEntered(current, node, text) && ts_tree_cursor_goto_first_child(&cursor)) {
        ancestors.push_back(tree.nodes.size() - 1);
        if (ancestors.size() > maxDepth)
          return {.isTooDeep = true};
        continue;
      }
    }
    while (!ts_tree_cursor_goto_next_sibling(&cursor)) {
      if (!ts_tree_cursor_goto_parent(&cursor))
        return tree;
      Node& parent = tree.nodes[ancestors.back()];
      parent.extent = static_cast<uint32_t>(tree.nodes.size() - ancestors.back());
      // The grammars insert a semicolon after the comments that follow a statement, and not before them.
      if (parent.extent > 1 && ancestors.size() > 1 && !tree.comments.empty() &&
          tree.comments.back().end == parent.span.end)
        parent.span.end = tree.nodes.back().span.end;
      ancestors.pop_back();
    }
  }
}

/// Hands the text to the parser, and stops it when it has done too much. Counts, unlike a clock, give the
/// same result on every run.
struct Effort {
  TSParser* parser;
  std::string_view text;
  OnError onError;
  size_t bytesRead = 0;
  size_t reports = 0;
  std::optional<size_t> allocationsAtFirstError;

  bool hasReadTooMuch() const { return bytesRead > limits::parserLookahead; }

  void noteError() {
    if (!allocationsAtFirstError)
      allocationsAtFirstError = ParseMemory::allocations();
  }

  static void listen(void* payload, TSLogType /*type*/, const char* message) {
    if (const std::string_view step = message; step.starts_with("recover") || step.starts_with("skip_token"))
      static_cast<Effort*>(payload)->noteError();
  }

  /// In pieces, so that each long look ahead is counted.
  static const char* read(void* payload, uint32_t offset, TSPoint /*point*/, uint32_t* length) {
    constexpr size_t pieceBytes = 1024;
    Effort& effort = *static_cast<Effort*>(payload);
    const std::string_view piece =
        effort.text.substr(std::min<size_t>(offset, effort.text.size()), pieceBytes);
    effort.bytesRead += piece.size();
    *length = effort.hasReadTooMuch() ? 0 : piece.size();
    return piece.data();
  }

  static bool isSpent(TSParseState* state) {
    Effort& effort = *static_cast<Effort*>(state->payload);
    if (state->has_error)
      effort.noteError();
    // `has_error` misses errors that are each soon left behind, as in prose. The parser's log shows them,
    // but is slow, so it is only sampled.
    constexpr size_t reportsPerSample = 500;
    ts_parser_set_logger(effort.parser,
                         {&effort, ++effort.reports % reportsPerSample == 0 ? listen : nullptr});
    const std::optional<size_t>& start = effort.allocationsAtFirstError;
    return start && (effort.onError == OnError::Stop ||
                     ParseMemory::allocations() - *start > limits::parserAllocations);
  }
};

} // namespace

Tree parse(std::string_view text, Grammar grammar, size_t maxDepth, OnError onError) {
  const Vocabulary& vocabulary = vocabularyOf(grammar);
  const ParseMemory memory;
  TSParser* parser = ts_parser_new();
  ts_parser_set_language(parser, vocabulary.language);
  Effort effort{parser, text, onError};
  const TSTree* tree = ts_parser_parse_with_options(
      parser, nullptr, {&effort, Effort::read, TSInputEncodingUTF8}, {&effort, Effort::isSpent});
  if (!tree || effort.hasReadTooMuch())
    return Tree{{Node{{0, static_cast<uint32_t>(text.size())}, 1, Type::error}}, {}, true, true};
  return copyTree(ts_tree_root_node(tree), text, vocabulary, maxDepth);
}

} // namespace durable::syntax
